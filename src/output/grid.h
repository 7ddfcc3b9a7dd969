/* SPDX-License-Identifier: BSD-3-Clause */
/* A sheet as people read it, in the terminal and in HTML alike: columns, cells and footnotes. */
#ifndef ZEN_OUTPUT_GRID_H
#define ZEN_OUTPUT_GRID_H

#include <jansson.h>

#include "profile/sheet.h"

#define GRID_TEXT 256
#define GRID_UNKNOWN "n/a"

struct column {
	const char *title, *unit;
	enum field field; /* FIELDS for another event's total or rate */
	double scale;	  /* 0 for a whole number */
	enum slot slot;	  /* of that event */
	bool rate;
	bool qualified; /* see field_is_qualified() */
};

struct footnote {
	struct footnote *next;
	char mark[16]; /* a number; "*" for an event's; "" for the job's */
	char *text;
};

static inline bool footnote_is_numbered(const struct footnote *footnote)
{
	return footnote && *footnote->mark && *footnote->mark != '*';
}

struct grid {
	const struct sheet *sheet;
	struct column column[FIELDS + SLOTS];
	size_t columns;
	struct footnote *footnotes; /* in the order in which to show them */
	json_t *numbers;	    /* of the footnotes, by their notes' texts */
};

void grid_open(struct grid *grid, const struct sheet *sheet);
void grid_close(struct grid *grid);

/* The rows to show, in order: a lone node's would repeat the total. */
const struct sheet_row *grid_first(const struct grid *grid);
const struct sheet_row *grid_after(const struct grid *grid, const struct sheet_row *row);

/* Whether @row is the last region or the last node. */
bool grid_ends_part(const struct grid *grid, const struct sheet_row *row);

/* What to call @row. It is the user's text. */
const char *grid_name(const struct grid *grid, const struct sheet_row *row);

/* A figure; GRID_UNKNOWN; or nothing, where it has no meaning. */
void grid_cell(char text[GRID_TEXT], const struct column *column, const struct sheet_row *row);

/* The numbers of @row's footnotes, as in "1,3". */
void grid_marks(char text[GRID_TEXT], const struct grid *grid, const struct sheet_row *row);

/* Returns a line on the job, for the caller to free: its ranks, nodes, processor and peak. */
char *grid_caption(const struct grid *grid);

/* Writes @number with at least three digits, so that a small one never looks like 0. */
void grid_figure(char text[GRID_TEXT], long double number);

#endif
