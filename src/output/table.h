/* SPDX-License-Identifier: BSD-3-Clause */
/* stat's output for people: totals, a time series and a live view. */
#ifndef ZEN_OUTPUT_TABLE_H
#define ZEN_OUTPUT_TABLE_H

#include "output/metric.h"

struct table {
	FILE *stream;
	int fd; /* where that leads */
	struct metric *metric, *end;
	unsigned long intervals; /* printed so far */
	int live_lines;		 /* on the screen now */
	double peak[2];		 /* the highest rates on a socket so far: by of_bytes */
};

/* Takes its rows from @records. Those that are printed later must be of the same events. */
void table_open(struct table *table, FILE *stream, int fd, const struct records *records,
		bool usual);
void table_close(struct table *table);

/* Totals, with the sockets side by side; then why any is missing or doubtful. */
void table_print_totals(const struct table *table, const struct records *records);

/* An interval, as a line for each socket; the first time, with a heading. */
void table_print_interval(struct table *table, const struct records *records);

/* Draws an interval with bars, on a terminal; and takes that off the screen again. */
void table_draw_live(struct table *table, const struct records *records);
void table_erase_live(struct table *table);

#endif
