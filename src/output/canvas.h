/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What the plots share: their style, their labels, their key, and the choice of regions. gnuplot
 * only guesses how wide text is, so the margins and the key are laid out here. Lengths are inches.
 */
#ifndef ZEN_OUTPUT_CANVAS_H
#define ZEN_OUTPUT_CANVAS_H

#include "output/arena.h"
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

/* Its texts are in its arena, or outlive it. */
struct canvas {
	struct arena arena;
	const struct comparison *comparison;
	const struct profile *profile; /* its first run */
	FILE *stream;		       /* for the plot's data and settings */
	double height;		       /* within the axes; it stays 0 if there is nothing to draw */
	double left, right;	       /* margins */
	const char *x_label, *y_label;
	const char *lacks; /* see plot_make() */

	const char *plot; /* the command so far */
	struct {
		const char *text, *style;
	} keys[CANVAS_KEYS];
	size_t nr_keys;
	unsigned marks; /* that some label has */
	char *commands;
	size_t size;
};

#define canvas_text(canvas, ...) arena_text(&(canvas)->arena, __VA_ARGS__)

void canvas_open(struct canvas *canvas, const struct comparison *comparison);
struct drawing canvas_close(struct canvas *canvas);

/* Adds a clause to the plot command. */
void canvas_plot(struct canvas *canvas, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Adds @text to the key. @style is a line's, or a marker's if it has a "pt". Returns @style. */
const char *canvas_key(struct canvas *canvas, const char *text, const char *style);

/* Draws a dashed line at @gb_per_s on @axis, 'x' or 'y', unless that is NAN. */
void canvas_peak(struct canvas *canvas, char axis, double gb_per_s);

/* @label, with a caveat if an event behind @field has one. */
const char *canvas_axis_label(struct canvas *canvas, const char *label, enum field field);

/* Runs the x axis from 0 to @most, with a number as often as there is room. Set the margins first.
 */
void canvas_x_axis(struct canvas *canvas, double most, double least_step);

/* The same for bandwidths on the y axis, with the share @below of it under 0. Returns its top. */
double canvas_y_axis(struct canvas *canvas, double most, double peak, double below);

/* At least the width of @text, in any usual font. */
double canvas_width_of(const char *text);

/* The kinds of warning on @row, as a mask. With none, its DRAM bytes were counted exactly. */
#define CANVAS_ESTIMATED 2u /* a sound estimate, from multiplexing */
unsigned canvas_marks(const struct profile *profile, const struct row *row);

/* @name, cut to @width, with those @marks. */
const char *canvas_marked(struct canvas *canvas, const char *name, unsigned marks, double width);

/*
 * The same for one of @rows, with its own marks and @more: by its own name, and its parent's too if
 * another has that name.
 */
const char *canvas_label(struct canvas *canvas, const struct row *const *rows, size_t count,
			 size_t i, unsigned more);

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
