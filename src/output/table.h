/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What people read, before it has a format: a heading, named lines, columns of text, and footnotes.
 * The view_*.c files make tables; text.c and html.c write them. A table owns all of its texts.
 */
#ifndef ZEN_OUTPUT_TABLE_H
#define ZEN_OUTPUT_TABLE_H

#include "util/terminal.h"

#define TABLE_WIDTH 100 /* characters, where no terminal says otherwise */
#define TABLE_GAP 2
#define TABLE_DEEPEST 24 /* lines below this depth are indented no further, and give their depth \
			  */
#define TABLE_UNKNOWN "n/a"

struct line {
	char *name;
	unsigned depth;
	bool starts_part; /* a gap goes above it */
	bool minor;	  /* a page hides it until it is asked for */
};

struct cell {
	char *text; /* NULL is empty */
	enum colour colour;
};

struct column {
	char *title, *unit; /* the upper and the lower line of its heading */
	struct cell *cells; /* one for each line */
	int least_width;
	bool left;	/* it is aligned left */
	bool marks;	/* its cells are footnotes' marks, with commas between them */
	bool may_break; /* a table that is too wide may be continued, further down, from here */
};

struct paragraph {
	char *mark; /* of a footnote: a number, "*" for a column's, "!" for a line's, or "-" */
	char *text;
	enum colour colour; /* of the mark */
};

struct paragraphs {
	struct paragraph *list;
	size_t count;
};

/* All zero is empty. Add all the lines before any column. */
struct table {
	struct paragraphs heading, footnotes;
	const char *names_title;
	struct line *lines;
	struct column **columns;
	size_t nr_lines, nr_columns;
};

void table_free(struct table *table);

/* These take @line's name, and @text. */
void table_add_line(struct table *table, struct line line);
void table_add_paragraph(struct paragraphs *to, const char *mark, enum colour colour, char *text);

/* Returns a column of empty cells. */
struct column *table_add_column(struct table *table, const char *title, const char *unit);

/*
 * Adds a column with one of @values for each line, all to the same decimals, which are at most
 * @decimals. A value too small for those gets more, and never looks like 0. NAN is TABLE_UNKNOWN.
 */
struct column *table_add_figures(struct table *table, const char *title, const char *unit,
				 const long double *values, int decimals);

/* Returns one figure as a column with this @largest would have it, for the caller to free. */
char *table_figure(long double value, long double largest, int decimals);

/* Whether footnote @i has the mark of the one before, and so needs none of its own. */
bool table_continues(const struct paragraphs *footnotes, size_t i);

/* In a terminal's cells. A character that the locale does not know counts as one. */
int table_text_width(const char *text);
int table_column_width(const struct table *table, const struct column *column);

/* The columns from @first up to the one returned go side by side, given @room for them. */
size_t table_panel_end(const struct table *table, size_t first, int room);

#endif
