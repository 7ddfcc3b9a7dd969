/* SPDX-License-Identifier: BSD-3-Clause */
/* What each plot shows, as commands for gnuplot. */
#ifndef ZEN_OUTPUT_PLOTS_H
#define ZEN_OUTPUT_PLOTS_H

#include "output/gnuplot.h"
#include "profile/sheet.h"

enum plot {
	PLOT_REGIONS,
	PLOT_TIMELINE,
	PLOT_ROOFLINE,
	PLOTS,
};

struct figure {
	struct drawing drawing;
	const char *lacks; /* why there is no drawing; or, if there is, what it lacks; or NULL */
};

/* As in --plot. */
const char *plot_name(enum plot plot);

/* The caller frees the drawing's commands, which are NULL if there is nothing to draw. */
struct figure plot_make(const struct sheet *sheet, enum plot plot);

#endif
