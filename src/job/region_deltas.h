/* SPDX-License-Identifier: BSD-3-Clause */
/* What threads did in one interval, and the estimates for what they did not count themselves. */
#ifndef ZEN_JOB_REGION_DELTAS_H
#define ZEN_JOB_REGION_DELTAS_H

#include "recorder/table.h"

/* What one thread did in one path in one interval. recorder/table.h says what a segment is. */
struct path_delta {
	uint32_t path, rank;
	uint32_t lane;	/* threads that ran one after another have the same */
	bool inherited; /* the region, and so its time, is another thread's */
	bool ran, sole; /* the thread had a CPU at all; and it was nowhere else */
	double calls, ns, waited_ns;
	double counts[MAX_COUNTS];

	/* How much of the counts is only known to lie somewhere in @common. */
	double estimated[MAX_COUNTS];
	uint32_t common;

	/* The segments that the thread counted itself, and the rest. */
	double counted, counted_ns, uncounted, uncounted_ns;
};

struct path_deltas {
	struct path_delta *items;
	size_t count, room;
};

/* Appends a delta. Pointers to others do not survive this. */
struct path_delta *deltas_add(struct path_deltas *deltas, const struct path_delta *delta);

/* What each path's counted segments had, for a nanosecond and for a segment. */
struct calibration;

struct calibrations {
	const struct table *table;
	struct calibration *paths[NR_PATH_IDS];
};

/*
 * Divides @rest, what one thread counted outside its counted segments, among its deltas, which
 * are those from @first on. Returns false if none has an uncounted segment.
 */
bool deltas_divide(struct path_deltas *deltas, size_t first, struct calibrations *calibrations,
		   const double *rest);

void calibrations_free(struct calibrations *calibrations);

/*
 * Moves the inherited delta at @index to where its leader was, whose deltas are @first up to @end,
 * in proportion to the leader's time.
 */
void deltas_follow(struct path_deltas *deltas, size_t index, size_t first, size_t end,
		   const struct table *table);

#endif
