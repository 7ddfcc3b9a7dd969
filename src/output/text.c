// SPDX-License-Identifier: BSD-3-Clause
#include "output/text.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "util/util.h"

#define WIDTH 100 /* where no terminal says otherwise */
#define INDENT 2
#define WIDEST_NAME 64 /* a longer one has a line to itself */
#define SHORT_NAME 24  /* a name this short never has, however narrow the terminal */

/* Some columns, side by side. */
struct panel {
	const struct terminal *out;
	const struct column *first, *end;
	int names, *widths;
	int spaces; /* which are written only if text follows them */
};

static void put(struct panel *p, enum colour colour, const char *text, int width, bool left)
{
	int spare = MAX(width - table_text_width(text), 0);

	p->spaces += left ? 0 : spare;
	if (text && *text) {
		char *copy = text_new("%s", text);

		zen_defuse(copy);
		fprintf(p->out->stream, "%*s", p->spaces, "");
		terminal_print(p->out, colour, "%s", copy);
		free(copy);
		p->spaces = 0;
	}
	p->spaces += (left ? spare : 0) + TABLE_GAP;
}

static void end_line(struct panel *p)
{
	fputc('\n', p->out->stream);
	p->spaces = 0;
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

	for_each_line(i, table) {
		char *name = indented_name(&table->lines[i]);

		if (table_text_width(name) <= limit)
			widest = MAX(widest, table_text_width(name));
		free(name);
	}
	return widest;
}

static void write_titles(struct panel *p, const char *name, bool upper)
{
	const int *width = p->widths;
	bool any = !upper;

	for (const struct column *c = p->first; c != p->end; c = c->next)
		any |= *c->title != '\0';
	if (!any)
		return;
	put(p, BOLD, name, p->names, true);
	for (const struct column *c = p->first; c != p->end; c = c->next)
		put(p, BOLD, upper ? c->title : c->unit, *width++, c->left);
	end_line(p);
}

static void write_line(struct panel *p, const struct line *line, size_t i)
{
	char *name = indented_name(line);
	const int *width = p->widths;

	if (i && line->starts_part)
		end_line(p);
	put(p, PLAIN, name, p->names, true);
	if (table_text_width(name) > p->names) {
		end_line(p);
		put(p, PLAIN, NULL, p->names, true);
	}
	free(name);
	for (const struct column *c = p->first; c != p->end; c = c->next)
		put(p, c->cells[i].colour, c->cells[i].text, *width++, c->left);
	end_line(p);
}

static void write_panels(const struct terminal *out, const struct table *table, bool titles)
{
	int room = (out->columns ? out->columns : WIDTH) - names_width(table, SHORT_NAME);
	struct panel p = { .out = out,
			   .widths = or_die(calloc(table->nr_columns + 1, sizeof(int))) };

	for (p.first = table->columns; p.first; p.first = p.end) {
		int spare = out->columns, *width = p.widths;

		p.end = table_panel_end(table, p.first, room);
		for (const struct column *c = p.first; c != p.end; c = c->next) {
			*width = table_column_width(table, c);
			spare -= TABLE_GAP + *width++;
		}
		p.names = names_width(table, out->columns ? MAX(spare, SHORT_NAME) : WIDEST_NAME);
		if (titles) {
			write_titles(&p, NULL, true);
			write_titles(&p, table->names_title, false);
		}
		for_each_line(i, table)
			write_line(&p, &table->lines[i], i);
		if (p.end)
			end_line(&p);
	}
	free(p.widths);
}

static enum colour colour_of(const char *mark)
{
	if (!*mark || *mark == '*')
		return *mark ? CYAN : PLAIN;
	return *mark == '!' ? RED : YELLOW;
}

static void write_paragraphs(const struct terminal *out, const struct paragraph *first)
{
	const struct paragraph *before = NULL;
	int margin = 0;

	for (const struct paragraph *p = first; p; p = p->next)
		if (*p->mark)
			margin = MAX(margin, table_text_width(p->mark) + TABLE_GAP);
	for (const struct paragraph *p = first; p; before = p, p = p->next)
		terminal_item(out, colour_of(p->mark), table_mark(p, before), margin, "%s",
			      p->text);
}

void text_write(const struct terminal *out, const struct table *table)
{
	write_paragraphs(out, table->heading);
	fputs(table->heading ? "\n" : "", out->stream);
	write_panels(out, table, true);
	fputs(table->footnotes && table->columns ? "\n" : "", out->stream);
	write_paragraphs(out, table->footnotes);
}

void text_write_lines(const struct terminal *out, const struct table *table)
{
	write_panels(out, table, false);
}

int text_width(const struct table *table)
{
	int width = names_width(table, WIDEST_NAME);

	for (const struct column *column = table->columns; column; column = column->next)
		width += TABLE_GAP + table_column_width(table, column);
	return width;
}
