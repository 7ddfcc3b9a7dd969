/* SPDX-License-Identifier: BSD-3-Clause */
/* What threads did in one interval, and the estimates for what they did not count themselves. */
#ifndef ZEN_JOB_REGION_VISITS_H
#define ZEN_JOB_REGION_VISITS_H

#include "recorder/table.h"

/* All of one thread's visits to one path in one interval. */
struct visit {
	uint32_t path, rank;
	uint32_t lane;	/* threads that ran one after another have the same */
	bool borrowed;	/* the region, and so its time, is another thread's */
	bool ran, sole; /* the thread had a CPU at all; and it was nowhere else */
	double calls, ns, waited_ns;
	double terms[MAX_TERMS];

	/* How much of the terms is only known to lie somewhere in @common. */
	double guessed[MAX_TERMS];
	uint32_t common;

	/* The visits that the thread counted itself, and the rest. */
	double counted, counted_ns, uncounted, uncounted_ns;
};

struct visits {
	struct visit *visit;
	size_t count, room;
};

/* Appends a visit. Pointers to others do not survive this. */
struct visit *visits_add(struct visits *visits, const struct visit *visit);

/* What each path's counted visits had, for a nanosecond and for a visit. */
struct lesson;

struct lessons {
	const struct table *table;
	struct lesson *paths[NR_PATH_IDS];
};

/*
 * Divides @rest, what one thread counted outside its counted visits, among its uncounted ones,
 * which are those from @first on. Returns false if it has none.
 */
bool visits_divide(struct visits *visits, size_t first, struct lessons *lessons,
		   const double *rest);

void lessons_free(struct lessons *lessons);

/*
 * Moves the borrowed visit at @index to where its leader was, whose visits are @first up to @end,
 * in proportion to the leader's time.
 */
void visits_follow(struct visits *visits, size_t index, size_t first, size_t end,
		   const struct table *table);

#endif
