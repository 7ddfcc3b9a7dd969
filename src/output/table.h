/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What people read, before it has a format: a heading, named lines, columns of text, and footnotes.
 * The view_*.c files make tables, and text.c and html.c write them. Each text is in the table's
 * arena, or outlives the table.
 */
#ifndef ZEN_OUTPUT_TABLE_H
#define ZEN_OUTPUT_TABLE_H

#include "output/arena.h"
#include "util/terminal.h"

#define TABLE_GAP 2
#define TABLE_DEEPEST                                                              \
	24 /* lines below this depth are indented no further, and give their depth \
	    */
#define TABLE_UNKNOWN "n/a"

struct line {
	const char *name;
	const void *source; /* for the view that made it */
	unsigned depth;
	bool starts_part; /* a gap goes above it */
	bool minor;	  /* under 1% of the time and the bytes */
};

struct cell {
	const char *text; /* NULL is empty */
	enum colour colour;
	long double value; /* for table_format() */
};

struct column {
	struct column *next;
	const char *title, *unit; /* the upper and the lower line of its heading */
	int least_width;
	bool left;	/* it is aligned left */
	bool marks;	/* its cells are footnotes' numbers, with commas between them */
	bool may_break; /* a table that is too wide may be continued, further down, from here */
	struct cell cells[]; /* one for each line */
};

struct paragraph {
	struct paragraph *next;
	const char
		*mark; /* a footnote's number, or a sign; "-" if it belongs to no row or column */
	const char *text;

	/* For table_add_footnote(). */
	const char *body, *subjects, *last_subject;
	unsigned nr_subjects;
	const struct line *line; /* the last that refers to it */
};

/* All zero is empty. Add all the lines before any column. */
struct table {
	struct arena arena;
	struct paragraph *heading, *footnotes;
	const char *names_title;
	struct line *lines;
	struct column *columns;
	size_t nr_lines, nr_columns;
};

#define for_each_line(i, table) for (size_t i = 0; (i) < (table)->nr_lines; (i)++)
#define table_text(table, ...) arena_text(&(table)->arena, __VA_ARGS__)

void table_free(struct table *table);
void table_add_line(struct table *table, struct line line);

/* The lines around one that is not minor become not minor. Returns how many it then took out. */
size_t table_prune(struct table *table, bool keep_minor);

/* Returns a column of empty cells. */
struct column *table_add_column(struct table *table, const char *title, const char *unit);

/* Appends a paragraph to @list, which is the heading or the footnotes. */
struct paragraph *table_add_paragraph(struct table *table, struct paragraph **list,
				      const char *mark, const char *text);

/*
 * Adds "@lead (@subject): @body", or with no @lead "@body (@subject)". If @body is there already it
 * only adds @subject, which may be NULL. If @mark is NULL, it gets a number.
 */
struct paragraph *table_add_footnote(struct table *table, const char *mark, const char *lead,
				     const char *subject, const char *body);

/*
 * Writes @value with at most @decimals, and fewer if a column's @largest is large. A value too
 * small for those gets more, and never looks like 0; unless @decimals is 0. NAN is TABLE_UNKNOWN.
 */
const char *table_figure(struct arena *arena, long double value, long double largest, int decimals);

/* Gives each of @column's cells that has no text its value's. Returns the largest value. */
long double table_format(struct table *table, struct column *column, int decimals);

/* The mark to show beside @paragraph: none if the one @before, which may be NULL, has it. */
const char *table_mark(const struct paragraph *paragraph, const struct paragraph *before);

/* In a terminal's cells. A character that the locale does not know counts as one. */
int table_text_width(const char *text);
int table_column_width(const struct table *table, const struct column *column);

/* The columns from @first up to the one returned go side by side, given @room for them. */
const struct column *table_panel_end(const struct table *table, const struct column *first,
				     int room);

#endif
