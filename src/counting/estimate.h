/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * From counts and times to values. Each interval's estimate is made once, added on and never
 * revised, so values do not fall. Nothing here locks or allocates.
 */
#ifndef ZEN_ESTIMATE_H
#define ZEN_ESTIMATE_H

#include "tap.h"

/* Longer than from a start to a read that follows it at once: no cause yet for a warning. */
#define ZEN_INSTANT_NS 200000u

/* Where a term's count and times are found. */
struct zen_source {
	uint32_t counter, tap;
};

/* Terms that stand in for one another; see struct zen_term. */
struct zen_pool {
	double count, running; /* lately: their ratio is the last measured rate of one term */
	uint64_t carried;      /* time in which nothing ran, waiting for a first rate */
	uint32_t size;
};

/* An event's sums over its terms, since the start. */
struct zen_sum {
	uint64_t counted, enabled, running;
	double estimated; /* for the time when a term was off the counters */
};

/* The last interval's readings. */
struct zen_readings {
	const struct zen_tap *tap;
	const struct zen_counter *counter;
	uint64_t turn_ns;
	bool unwanted; /* a reset is about to discard the interval, so none of it is carried */
};

/* Adds the last interval of @count pools, whose terms lie in order at @source, to @sum. */
void zen_estimate(struct zen_sum *sum, struct zen_pool *pool, size_t count,
		  const struct zen_source *source, const struct zen_readings *readings);

#endif
