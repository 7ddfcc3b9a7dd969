/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The estimate of what a pool missed while it was off the counters. A pool is some terms that stand
 * in for one another (see struct zen_counter); those in one group are one portion of it.
 * docs/accuracy.md gives the method. Nothing here locks or allocates.
 */
#ifndef ZEN_COUNTING_POOL_H
#define ZEN_COUNTING_POOL_H

#include <stdint.h>

#include "counting/spread.h"

#define ZEN_MAX_PORTIONS 32

/* Longer than from a start to a read that follows it at once: no cause yet for a doubt. */
#define ZEN_INSTANT_NS 200000

struct zen_portion {
	double count, running; /* its sums in the pool's stretch */
	uint32_t at;	       /* its group's first word in an interval */
	uint16_t terms;
	uint16_t instance_groups; /* the set's groups on its instance */
};

struct zen_pool {
	struct zen_spread *spread; /* NULL if it has one portion */

	/* The stretch: a second or so of short intervals, whose estimates must add up. */
	double stretch_ns;
	double given; /* those estimates, less what the last stretch left owing */

	/* For filling gaps. Rates are events a nanosecond, or -1 for none. */
	double rate;			  /* the last measured */
	float short_rate, short_age;	  /* the last in a short interval, and the time since */
	float rough_count, rough_running; /* too little, so far, for a rate of its own */
	float unrest;			  /* from 0 to 1: how often the rate has lately changed */
	float gap;			  /* the time since anything of it was measured */
};

/* What is known of one interval beyond its slices. */
struct zen_context {
	double slice_ns;
	unsigned flags;	    /* the doubts of any portion's group, and ZEN_CALM if all are calm */
	bool unwanted;	    /* a reset is about to discard it */
	double *guessed_ns; /* in this run, over all of the event's pools */
};

/* For a new run. The spread is kept. */
void zen_pool_start(struct zen_pool *pool, struct zen_portion *portion);

/* Returns the events missed in an interval, with a @slice for each portion. Adds to @causes. */
double zen_pool_estimate(struct zen_pool *pool, struct zen_portion *portion,
			 const struct zen_slice *slice, const struct zen_context *context,
			 unsigned *causes);

static inline size_t zen_pool_portions(const struct zen_pool *pool)
{
	return pool->spread ? pool->spread->portions : 1;
}

/* Whether time has passed for which nothing could be estimated, as it has never been measured. */
static inline bool zen_pool_is_short(const struct zen_pool *pool)
{
	return pool->rate < 0 && pool->gap > 0;
}

#endif
