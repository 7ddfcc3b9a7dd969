// SPDX-License-Identifier: BSD-3-Clause
#include "output/plain.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "base/text.h"
#include "util/terminal.h"
#include "output/grid.h"
#include "profile/input.h"

#define NAME_TITLE "region"
#define WIDEST_NAME 40 /* a longer one has a line to itself */
#define GAP 2
#define INDENT 2
#define NOTE_MARGIN 4

struct layout {
	struct grid grid;
	struct terminal out;
	int name, column[FIELDS + SLOTS]; /* widths */
};

/* On the screen. A character that the locale does not know counts as one. */
static int width_of(const char *text)
{
	int width = 0;

	for (; *text; text++) {
		wchar_t wide;

		if ((*text & 0xc0) == 0x80)
			continue;
		width += mbtowc(&wide, text, MB_CUR_MAX) > 0 && wcwidth(wide) >= 0 ? wcwidth(wide)
										   : 1;
	}
	return width;
}

static int name_width(const struct layout *l, const struct sheet_row *row)
{
	return INDENT * (int)row->depth + width_of(grid_name(&l->grid, row));
}

static int title_width(const struct column *column)
{
	return width_of(column->title) + column->qualified;
}

static void lay_out(struct layout *l)
{
	const struct grid *grid = &l->grid;
	char text[GRID_TEXT];

	l->name = (int)strlen(NAME_TITLE);
	for (size_t i = 0; i < grid->columns; i++)
		l->column[i] = MAX(title_width(&grid->column[i]), width_of(grid->column[i].unit));
	for (const struct sheet_row *row = grid_first(grid); row; row = grid_after(grid, row)) {
		if (name_width(l, row) <= WIDEST_NAME)
			l->name = MAX(l->name, name_width(l, row));
		for (size_t i = 0; i < grid->columns; i++) {
			grid_cell(text, &grid->column[i], row);
			l->column[i] = MAX(l->column[i], (int)strlen(text));
		}
	}
}

/* @text came from the user's files. */
static void print_defused(const struct layout *l, enum colour colour, const char *text)
{
	char *copy = text_new("%s", text);

	zen_defuse(copy);
	terminal_print(&l->out, colour, "%s", copy);
	free(copy);
}

static void pad(const struct layout *l, int width)
{
	fprintf(l->out.stream, "%*s", width, "");
}

static void print_heading(const struct layout *l)
{
	const struct grid *grid = &l->grid;

	pad(l, l->name);
	for (size_t i = 0; i < grid->columns; i++) {
		pad(l, GAP + l->column[i] - title_width(&grid->column[i]));
		print_defused(l, BOLD, grid->column[i].title);
		if (grid->column[i].qualified)
			terminal_print(&l->out, CYAN, "*");
	}
	fputc('\n', l->out.stream);
	terminal_print(&l->out, BOLD, "%-*s", l->name,
		       grid->sheet->regions.count ? NAME_TITLE : "");
	for (size_t i = 0; i < grid->columns; i++)
		terminal_print(&l->out, BOLD, "%*s", GAP + l->column[i], grid->column[i].unit);
	if (footnote_is_numbered(grid->footnotes))
		terminal_print(&l->out, BOLD, "%*snotes", GAP, "");
	fputc('\n', l->out.stream);
}

static void print_row(const struct layout *l, const struct sheet_row *row)
{
	const struct grid *grid = &l->grid;
	int width = name_width(l, row);
	char text[GRID_TEXT];

	pad(l, INDENT * (int)row->depth);
	print_defused(l, PLAIN, grid_name(grid, row));
	if (width > l->name) {
		fputc('\n', l->out.stream);
		width = 0;
	}
	pad(l, l->name - width);
	for (size_t i = 0; i < grid->columns; i++) {
		grid_cell(text, &grid->column[i], row);
		fprintf(l->out.stream, "%*s", GAP + l->column[i], text);
	}
	grid_marks(text, grid, row);
	if (*text)
		terminal_print(&l->out, YELLOW, "%*s%s", GAP, "", text);
	fputs(grid_ends_part(grid, row) ? "\n\n" : "\n", l->out.stream);
}

void plain_print(FILE *stream, const struct sheet *sheet)
{
	struct layout l = { .out = terminal_of(stream) };
	char *caption;

	grid_open(&l.grid, sheet);
	lay_out(&l);
	if (sheet->command)
		terminal_item(&l.out, PLAIN, "", 0, "%s", sheet->command);
	caption = grid_caption(&l.grid);
	terminal_item(&l.out, PLAIN, "", 0, "%s", caption);
	free(caption);
	fputc('\n', stream);

	print_heading(&l);
	for (const struct sheet_row *row = grid_first(&l.grid); row; row = grid_after(&l.grid, row))
		print_row(&l, row);
	if (l.grid.footnotes)
		fputc('\n', stream);
	for (const struct footnote *note = l.grid.footnotes; note; note = note->next)
		terminal_item(&l.out, *note->mark == '*' ? CYAN : YELLOW,
			      *note->mark ? note->mark : "-", NOTE_MARGIN, "%s", note->text);
	grid_close(&l.grid);
}
