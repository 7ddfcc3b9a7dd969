/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * From an evlist's intervals to what one event gains. Each interval's estimate is made once, added
 * on and never revised, so values do not fall. Only zen_estimator_init() allocates.
 */
#ifndef ZEN_COUNTING_ESTIMATE_H
#define ZEN_COUNTING_ESTIMATE_H

#include "counting/channel_set.h"

/* All zero has no counters. */
struct zen_estimator {
	struct zen_channel_set *sets;
	struct zen_group_part *parts; /* set after set */
	uint32_t *slots;	      /* part after part: where each count is in an interval */
	size_t nr_sets, nr_parts, nr_slots;
	uint64_t slice_ns;
	double top_rate;   /* of one counter */
	double guessed_ns; /* see struct zen_context */
};

/* What one interval adds to an event, summed over its counters. */
struct zen_gain {
	uint64_t counted, enabled, running;
	struct zen_estimate estimate; /* for the time when a counter was off the hardware */
};

/* For @nr counters of @list, from number @first on. Returns false if memory is short. */
bool zen_estimator_init(struct zen_estimator *estimator, const struct zen_schedule *schedule,
			const struct zen_counter_list *list, size_t first, size_t nr);
void zen_estimator_free(struct zen_estimator *estimator);

/* For a new run. */
void zen_estimator_start(struct zen_estimator *estimator, uint64_t slice_ns);

/* In mid run: takes over from @old, which had the same counters in other groups. */
void zen_estimator_continue(struct zen_estimator *estimator, const struct zen_estimator *old);

/* Adds up an @interval. With @unwanted, a reset is about to discard it. */
struct zen_gain zen_estimate(struct zen_estimator *estimator, const uint64_t *interval,
			     bool unwanted);

/* The same for one that was not multiplexed, quickly: it learns nothing from it. */
struct zen_gain zen_estimate_exact(const struct zen_estimator *estimator, const uint64_t *interval);

/* And only what was counted in it. */
static inline uint64_t zen_estimator_count(const struct zen_estimator *estimator,
					   const uint64_t *interval)
{
	uint64_t count = 0;

	for (size_t i = 0; i < estimator->nr_slots; i++)
		count += interval[estimator->slots[i]];
	return count;
}

/* Whether two take their counts from the same words of an interval. */
bool zen_estimator_is_same(const struct zen_estimator *a, const struct zen_estimator *b);

/* Whether its idle channels are no longer those that it was made for, or last marked. */
bool zen_estimator_idle_changed(const struct zen_estimator *estimator);

/* Sets @idle for each of its counters. */
void zen_estimator_mark_idle(struct zen_estimator *estimator, bool *idle);

/* What holds if the run ends now: ZEN_NO_TURN, and ZEN_LOPSIDED. */
unsigned zen_estimator_causes(const struct zen_estimator *estimator);

#endif
