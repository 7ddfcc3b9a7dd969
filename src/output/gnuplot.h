/* SPDX-License-Identifier: BSD-3-Clause */
/* Pictures from gnuplot 5 or later: its terminals, its quoting, and running it. */
#ifndef ZEN_OUTPUT_GNUPLOT_H
#define ZEN_OUTPUT_GNUPLOT_H

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

/* A picture, but for its format. */
struct drawing {
	char *commands;	      /* with their data */
	double width, height; /* inches */
};

enum picture {
	PICTURE_SVG,
	PICTURE_PNG,
	PICTURE_PDF,
	PICTURE_SCRIPT, /* which makes a PDF when it is run */
	PICTURES,
};

/* By the end of @path, in any letter case; or PICTURES. */
enum picture picture_of(const char *path);

/* Writes @text as a string that gnuplot shows as it is, or as a tick's label, which is a format. */
void gnuplot_string(FILE *stream, const char *text);
void gnuplot_tick(FILE *stream, const char *text);

/* Returns the picture and its *@size, for the caller to free; or NULL. A 0 follows it. */
char *gnuplot_draw(const struct drawing *drawing, enum picture picture, size_t *size,
		   struct zen_error *err);

/* Writes the script @path, which ends in .gp and draws the @picture of the same name. */
bool gnuplot_save(const struct drawing *drawing, enum picture picture, const char *path);

#endif
