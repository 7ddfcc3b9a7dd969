// SPDX-License-Identifier: BSD-3-Clause
#include "output/text.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "util/util.h"

#define INDENT 2
#define WIDEST_NAME 64 /* a longer one has a line to itself */
#define SHORT_NAME 24  /* a name this short never has, however narrow the terminal */

/* Some columns, side by side. */
struct panel {
	const struct terminal *out;
	const struct table *table;
	size_t first, end;
	int names, *widths;
	int owed; /* spaces, which are written only if text follows them */
};

static void put(struct panel *p, enum colour colour, const char *text, int width, bool left)
{
	int spare = MAX(width - table_text_width(text), 0);

	p->owed += left ? 0 : spare;
	if (text && *text) {
		char *copy = text_new("%s", text);

		zen_defuse(copy);
		fprintf(p->out->stream, "%*s", p->owed, "");
		terminal_print(p->out, colour, "%s", copy);
		free(copy);
		p->owed = 0;
	}
	p->owed += left ? spare : 0;
}

static void put_cell(struct panel *p, size_t c, enum colour colour, const char *text)
{
	p->owed += TABLE_GAP;
	put(p, colour, text, p->widths[c], p->table->columns[c]->left);
}

static void end_line(struct panel *p)
{
	fputc('\n', p->out->stream);
	p->owed = 0;
}

static char *indented_name(const struct line *line)
{
	if (line->depth > TABLE_DEEPEST)
		return text_new("%*u %s", INDENT * TABLE_DEEPEST - 1, line->depth, line->name);
	return text_new("%*s%s", INDENT * (int)line->depth, "", line->name);
}

/* Of the longest name that is within @limit. */
static int names_width(const struct table *table, int limit)
{
	int widest = table_text_width(table->names_title);

	for (size_t i = 0; i < table->nr_lines; i++) {
		char *name = indented_name(&table->lines[i]);
		int width = table_text_width(name);

		if (width <= limit)
			widest = MAX(widest, width);
		free(name);
	}
	return widest;
}

static void write_titles(struct panel *p)
{
	struct column *const *columns = p->table->columns;
	bool any = false;

	p->owed = p->names;
	for (size_t c = p->first; c < p->end; c++) {
		put_cell(p, c, BOLD, columns[c]->title);
		any |= *columns[c]->title != '\0';
	}
	if (any)
		end_line(p);
	p->owed = 0;
	put(p, BOLD, p->table->names_title, p->names, true);
	for (size_t c = p->first; c < p->end; c++)
		put_cell(p, c, BOLD, columns[c]->unit);
	end_line(p);
}

static void write_line(struct panel *p, size_t i)
{
	char *name = indented_name(&p->table->lines[i]);

	if (p->table->lines[i].starts_part)
		end_line(p);
	put(p, PLAIN, name, p->names, true);
	if (table_text_width(name) > p->names) {
		end_line(p);
		p->owed = p->names;
	}
	free(name);
	for (size_t c = p->first; c < p->end; c++)
		put_cell(p, c, p->table->columns[c]->cells[i].colour,
			 p->table->columns[c]->cells[i].text);
	end_line(p);
}

static void write_panels(const struct terminal *out, const struct table *table, bool titles)
{
	struct panel p = { out, table,
			   .widths = or_die(calloc(table->nr_columns + 1, sizeof(int))) };
	int room = (out->columns ? out->columns : TABLE_WIDTH) - names_width(table, SHORT_NAME);

	for (; p.first < table->nr_columns; p.first = p.end) {
		int spare = out->columns;

		p.end = table_panel_end(table, p.first, room);
		for (size_t c = p.first; c < p.end; c++) {
			p.widths[c] = table_column_width(table, table->columns[c]);
			spare -= TABLE_GAP + p.widths[c];
		}
		p.names = names_width(table, out->columns ? MAX(spare, SHORT_NAME) : WIDEST_NAME);
		if (p.first)
			end_line(&p);
		if (titles)
			write_titles(&p);
		for (size_t i = 0; i < table->nr_lines; i++)
			write_line(&p, i);
	}
	free(p.widths);
}

static void write_paragraphs(const struct terminal *out, const struct paragraphs *paragraphs)
{
	const struct paragraph *list = paragraphs->list;
	int margin = 0;

	for (size_t i = 0; i < paragraphs->count; i++)
		if (*list[i].mark)
			margin = MAX(margin, table_text_width(list[i].mark) + TABLE_GAP);
	for (size_t i = 0; i < paragraphs->count; i++)
		terminal_item(out, list[i].colour,
			      table_continues(paragraphs, i) ? "" : list[i].mark, margin, "%s",
			      list[i].text);
}

void text_write(const struct terminal *out, const struct table *table)
{
	write_paragraphs(out, &table->heading);
	if (table->heading.count)
		fputc('\n', out->stream);
	write_panels(out, table, true);
	if (table->footnotes.count)
		fputc('\n', out->stream);
	write_paragraphs(out, &table->footnotes);
}

void text_write_lines(const struct terminal *out, const struct table *table)
{
	write_panels(out, table, false);
}

int text_width(const struct table *table)
{
	int width = names_width(table, WIDEST_NAME);

	for (size_t c = 0; c < table->nr_columns; c++)
		width += TABLE_GAP + table_column_width(table, table->columns[c]);
	return width;
}
