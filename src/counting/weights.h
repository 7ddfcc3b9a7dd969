/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The weights of a multiplexed channel set: the fraction of its traffic that each part carries. A
 * part is the set's channels in one group. docs/accuracy.md gives the method. Only
 * zen_weights_new() allocates.
 */
#ifndef ZEN_COUNTING_WEIGHTS_H
#define ZEN_COUNTING_WEIGHTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "counting/schedule.h"

/* A rate from less running time is too rough to keep. */
#define ZEN_ROUGH_NS 100000.0

/* The time slices in about a second. */
#define ZEN_WINDOW_SLICES 250

/* What one part measured in some span of time. */
struct zen_counts {
	double count, enabled, running;
	const double *values; /* the count of each of its slots */
};

/* A channel in a group. Where few channels are populated, each has a slot in several groups. */
struct zen_slot {
	unsigned channel;
	double portion; /* 1 over the number of its channel's slots */
	double count;	/* towards the next sample */
	double mass;	/* the sum over the samples, which fades with age */
};

struct zen_weight {
	struct zen_slot *slots;
	size_t nr_slots;
	double running;	 /* towards the next sample */
	double recent;	 /* its mass in the last second or so */
	double even;	 /* the weight if all channels are equally busy */
	double expected; /* if the busy channels of all parts are */
	double measured; /* by the samples */
	double weight;	 /* the one to use */
	double used;	 /* in a short interval that is still to be judged; below 0 for none */
};

struct zen_weights {
	uint32_t idle,
		seen;	/* the channels that were scheduled as idle, and that have ever counted */
	double watched; /* time slices since the first traffic after they were scheduled */

	/* Since the traffic last moved. */
	double samples, slices;
	double scatter; /* the samples' squared errors, each times its mass squared */
	double stray;	/* the mass of the latest intervals, if none of them fitted */
	int votes;	/* of short samples: for the measured weights, less for the expected */

	double error; /* a bound on the weights' error, as a fraction of even weights */
	size_t nr_channels, nr_slots, nr_parts;
	struct zen_slot *slots; /* part after part */
	struct zen_weight parts[];
};

/*
 * Makes weights for @nr_parts parts of @sizes slots, which hold the @channels, one part after
 * another. Returns NULL if memory is short. Free it with free().
 */
struct zen_weights *zen_weights_new(size_t nr_parts, const unsigned *sizes,
				    const unsigned *channels, uint32_t idle);

/* Takes over what @old has learned of the same channels in other parts. */
void zen_weights_continue(struct zen_weights *weights, struct zen_weights *old);

/* Learns from an interval, with @counts for each part. Returns ZEN_UNEVEN, ZEN_LOPSIDED or 0. */
unsigned zen_weights_learn(struct zen_weights *weights, const struct zen_counts *counts,
			   double slice_ns, bool is_short);

/* How far an interval's counts are from what has been learned, within the parts: from 0 to 2. */
double zen_weights_misfit(const struct zen_weights *weights, const struct zen_counts *counts);

/* With more, the interval's traffic lay elsewhere, and even weights are the best that we have. */
#define ZEN_MOST_MISFIT 0.25

/* Notes that a short interval was estimated with the weights, or with even ones. */
void zen_weights_note_use(struct zen_weights *weights, bool as_even);

/* Whether the samples are enough to tell anything between parts. */
bool zen_weights_are_known(const struct zen_weights *weights);

/* Whether some part has seen almost none of the traffic, over enough time slices to tell. */
bool zen_weights_are_lopsided(const struct zen_weights *weights);

/* The channels that never counted in a second of traffic; until then, those scheduled as idle. */
uint32_t zen_weights_idle(const struct zen_weights *weights);

/* Whether a part of @weight has enough of the traffic to stand in for the rest. */
static inline bool zen_weight_suffices(const struct zen_weight *part, double weight)
{
	return weight >= part->even / 4;
}

/* The square root, to a part in a million. libpapi does not link libm. */
double zen_root(double x);

#endif
