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
	NR_PICTURES,
};

/* By the end of @path, in any letter case; or NR_PICTURES. */
enum picture picture_of(const char *path);

/* Writes @text as a string that gnuplot shows as it is, or as a tick's label, which is a format. */
void gnuplot_string(FILE *stream, const char *text);
void gnuplot_tick(FILE *stream, const char *text);

/* Returns the picture and its *@size, for the caller to free; or NULL. A 0 follows it. */
char *gnuplot_draw(const struct drawing *drawing, enum picture picture, size_t *size,
		   struct zen_error *err);

/*
 * Writes the script that would draw the picture @path, beside it and over no other file. Returns
 * the script's name, for the caller to free; or complains, and returns NULL.
 */
char *gnuplot_leave(const struct drawing *drawing, const char *path);

/* Writes the picture or script @path; or complains, leaves what script it can, and fails. */
bool gnuplot_write(const struct drawing *drawing, const char *path);

/* The bytes of @text's first character, if XML has no place for it; or else 0. */
size_t text_banned(const char *text);

#endif
