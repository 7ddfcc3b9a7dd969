/* SPDX-License-Identifier: BSD-3-Clause */
/* What the plots share: their style, their labels, and the choice of regions. */
#ifndef ZEN_OUTPUT_CANVAS_H
#define ZEN_OUTPUT_CANVAS_H

#include <stdio.h>

#include "profile/sheet.h"

#define CANVAS_WIDTH 6.5 /* inches: the text of a page */

/* Line types 1 to CANVAS_COLOURS differ in colour, and all but the last are lighter than black. */
#define CANVAS_COLOURS 7
#define CANVAS_PEAK_STYLE "lc 'black' lw 1 dt 2"

struct canvas {
	const struct sheet *sheet;
	FILE *stream;
	double height;		       /* inches; it stays 0 if there is nothing to draw */
	const char *x_label, *y_label; /* the second may be NULL */
	enum field x_field, y_field;   /* whose events' doubts the labels give */
	unsigned marks;		       /* that some label has */
	const char *lacks;
};

/* Returns the commands that go before those written to @canvas, for the caller to free. */
char *canvas_preamble(struct canvas *canvas);

/* Returns @name with a mark for each of @row's doubts, for the caller to free. */
char *canvas_with_causes(struct canvas *canvas, const char *name, const struct sheet_row *row);

/* The same for @row's own name, cut to fit. */
char *canvas_label(struct canvas *canvas, const struct sheet_row *row);

/* What follows the name or the figure of a peak. */
const char *canvas_peak_caveat(const struct canvas *canvas);

/*
 * Fills @chosen with the regions that @can_draw, in the table's order; if there are over @most,
 * with the longest, and notes that. Returns how many.
 */
size_t canvas_choose(struct canvas *canvas, bool (*can_draw)(const struct sheet_row *row),
		     const struct sheet_row **chosen, size_t most);

void draw_regions(struct canvas *canvas);
void draw_timeline(struct canvas *canvas);
void draw_roofline(struct canvas *canvas);

#endif
