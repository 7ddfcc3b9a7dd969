/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What the plots share: their style, their labels, their key, and the choice of regions. gnuplot
 * only guesses how wide text is, so the margins and the key are laid out here. Lengths are inches.
 */
#ifndef ZEN_OUTPUT_CANVAS_H
#define ZEN_OUTPUT_CANVAS_H

#include "output/gnuplot.h"
#include "profile/compare.h"

#define CANVAS_WIDTH 6.5 /* the text of a page */
#define CANVAS_NAME_WIDTH 2.7

/* Line types 1 to CANVAS_COLOURS differ in colour, and all but the last are lighter than black. */
#define CANVAS_COLOURS 7
#define CANVAS_PEAK_STYLE "lc 'black' lw 1 dt 2"

/* Pale colours, which text can lie on. */
#define CANVAS_TINTS 8
extern const unsigned canvas_tints[CANVAS_TINTS];

#define CANVAS_KEYS 24

struct canvas {
	const struct comparison *comparison;
	const struct profile *profile; /* its first run */
	FILE *stream;		       /* for the plot's data and commands */
	double height;		       /* within the axes; it stays 0 if there is nothing to draw */
	double left, right;	       /* margins */
	const char *x_label, *y_label; /* the second may be NULL */
	enum field x_field, y_field;   /* whose events' caveats the labels give */
	const char *lacks;	       /* see plot_make() */

	struct {
		char *text, style[64];
	} keys[CANVAS_KEYS];
	size_t nr_keys;
	unsigned marks; /* that some label has */
	char *commands;
	size_t size;
};

void canvas_open(struct canvas *canvas, const struct comparison *comparison);
struct drawing canvas_close(struct canvas *canvas);

/*
 * Adds @text, which it takes, to the key. The format gives a line's style, or one that begins with
 * "point" a marker's. Returns that style.
 */
const char *canvas_key(struct canvas *canvas, char *text, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Adds a dashed line for the peak to the key. */
void canvas_key_peak(struct canvas *canvas);

/* The least round number, such as 0.2 or 50, that is no less than @least. */
double canvas_step(double least);

/* Runs the x axis from 0 to @most, with a number as often as there is room. Set the margins first.
 */
void canvas_x_axis(struct canvas *canvas, double most, double least_step);

/* At least the width of @text, in any usual font. */
double canvas_width_of(const char *text);

/* Returns @name, cut to @width, with a mark for each kind of warning on @row. The caller frees it.
 */
char *canvas_marked(struct canvas *canvas, const char *name, const struct row *row, double width);

/* The same for one of @rows: by its own name, and its parent's if another has that name too. */
char *canvas_label(struct canvas *canvas, const struct row *const *rows, size_t count, size_t i);

/* Whether @row's DRAM bytes were counted, and neither estimated nor shared out. */
bool canvas_is_exact(const struct canvas *canvas, const struct row *row);

/* Of the first run. */
double canvas_value(const struct canvas *canvas, const struct row *row, enum field field);

/*
 * Fills @chosen with the regions that are not minor and that it @can_draw, in the table's order; if
 * there are over @most, with those that have most time of their own, and notes that. Returns how
 * many.
 */
size_t canvas_choose(struct canvas *canvas,
		     bool (*can_draw)(const struct canvas *canvas, const struct row *row),
		     const struct row **chosen, size_t most);

void draw_flame(struct canvas *canvas);
void draw_regions(struct canvas *canvas);
void draw_roofline(struct canvas *canvas);
void draw_scaling(struct canvas *canvas);
void draw_timeline(struct canvas *canvas);

#endif
