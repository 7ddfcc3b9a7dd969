/* SPDX-License-Identifier: BSD-3-Clause */
/* What stat shows to people: totals with the sockets side by side, a series, and a live view. */
#ifndef ZEN_OUTPUT_VIEW_STAT_H
#define ZEN_OUTPUT_VIEW_STAT_H

#include <stdio.h>

#include "profile/profile.h"

/* The caller sets the first three. All the profiles that it shows must have the same events. */
struct stat_view {
	FILE *stream;
	int fd;	    /* where that leads */
	bool usual; /* the user named no events, so they get plain words */

	bool in_series; /* an interval has been printed */
	int live_lines; /* on the screen now */
	double peak[2]; /* the highest rates on a socket so far: of other events, and of bytes */
};

/* Totals, and why any is missing or has a warning. */
void stat_print_totals(const struct stat_view *view, const struct profile *total);

/* An interval, as a line for each socket; the first time, with a heading. */
void stat_print_interval(struct stat_view *view, const struct profile *interval);

/* Draws an interval with bars, on a terminal; and takes that off the screen again. */
void stat_draw_live(struct stat_view *view, const struct profile *interval);
void stat_erase_live(struct stat_view *view);

/* Puts the warnings in words on standard error, since CSV and JSON have only their names. */
void stat_warn(const struct profile *total);

#endif
