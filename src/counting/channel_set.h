/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The estimate of what a channel set missed while it was off the counters, with its bounds. A
 * channel set is some counters that stand in for one another (see struct zen_counter), or any other
 * counter alone. Those in one group are a part of it. docs/accuracy.md gives the method. Nothing
 * here locks or allocates.
 */
#ifndef ZEN_COUNTING_CHANNEL_SET_H
#define ZEN_COUNTING_CHANNEL_SET_H

#include "counting/weights.h"

/* Longer than from a start to a read that follows it at once: no cause yet for a warning. */
#define ZEN_INSTANT_NS 200000

/* Events that were not counted. The truth lies from missed - less to missed + more. */
struct zen_estimate {
	double missed, less, more;
	unsigned causes;
};

struct zen_group_part {
	double count, running;	  /* its sums in the window */
	uint32_t at;		  /* where its group's reading is in an interval */
	uint16_t instance_groups; /* the event set's groups on its instance */
	uint8_t nr_slots;
	uint8_t nr_channels; /* those of its slots that no earlier part repeats */
};

/* For filling gaps: the times when no part is on the counters. Rates are events a nanosecond. */
struct zen_rates {
	float last;			  /* the last measured, or -1 for none */
	float last_short, short_age;	  /* the last in a short interval, and the time since */
	float rough_count, rough_running; /* too little, so far, for a rate of its own */
	float peak;			  /* the highest measured */
	float variability;		  /* from 0 to 1: how often the rate has lately changed */
	float gap;			  /* the time since anything was measured */
};

/* An event set has one for each counter of each instance, so it is small, and its parts lie apart.
 */
struct zen_channel_set {
	struct zen_weights *weights; /* NULL if it has one part */
	struct zen_rates rates;

	/* The window: a second or so of short intervals, whose estimates must add up. */
	double window_ns;
	double given; /* those estimates, less the residual that the last window left */
};

/* What is known of one interval beyond its counts. */
struct zen_context {
	double slice_ns;
	double top_rate;    /* that its counters together cannot pass */
	unsigned causes;    /* those of any part's group, and ZEN_UNMULTIPLEXED if all have it */
	bool unwanted;	    /* a reset is about to discard it */
	double *guessed_ns; /* in this run, over all of the event's channel sets */
};

static inline size_t zen_channel_set_parts(const struct zen_channel_set *set)
{
	return set->weights ? set->weights->nr_parts : 1;
}

/* For a new run. The weights are kept. */
void zen_channel_set_start(struct zen_channel_set *set, struct zen_group_part *parts);

/* Estimates an interval, from @counts for each part. */
struct zen_estimate zen_channel_set_estimate(struct zen_channel_set *set,
					     struct zen_group_part *parts,
					     const struct zen_counts *counts,
					     const struct zen_context *context);

/* What holds if the run ends now: ZEN_NO_TURN, and ZEN_LOPSIDED. */
unsigned zen_channel_set_causes(const struct zen_channel_set *set);

#endif
