/* SPDX-License-Identifier: BSD-3-Clause */
/* The plots of a report, as commands for gnuplot. */
#ifndef ZEN_OUTPUT_PLOTS_H
#define ZEN_OUTPUT_PLOTS_H

#include "output/gnuplot.h"
#include "profile/compare.h"

/* In the page's order. */
enum plot {
	PLOT_ROOFLINE,
	PLOT_TIMELINE,
	PLOT_REGIONS,
	PLOT_FLAME,
	PLOT_SCALING,
	NR_PLOTS,
};

struct canvas;

struct plot_info {
	const char *name; /* as in --plot */
	const char *heading;
	void (*draw)(struct canvas *canvas);
	bool of_several; /* it is of several runs, where the others are of one */
};

extern const struct plot_info plots[NR_PLOTS];

/*
 * Fills @drawing, whose commands the caller frees; they are NULL if there is nothing to draw.
 * Returns why that is; or what the drawing lacks; or NULL.
 */
const char *plot_make(struct drawing *drawing, const struct comparison *comparison, enum plot plot);

/* Draws @plot in @path, by its ending. Says what the plot lacks; complains and fails if it is not
 * written. */
bool plot_write(const struct comparison *comparison, enum plot plot, const char *path);

#endif
