/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * From a lease's intervals to one event's sums. Each interval's estimate is made once, added on and
 * never revised, so values do not fall. Only zen_estimator_init() allocates.
 */
#ifndef ZEN_COUNTING_ESTIMATE_H
#define ZEN_COUNTING_ESTIMATE_H

#include "counting/plan.h"
#include "counting/pool.h"

/* All zero has no terms. */
struct zen_estimator {
	struct zen_pool *pool;
	struct zen_portion *portion; /* pool after pool */
	uint32_t *word; /* portion after portion: where each term's count is in an interval */
	size_t pools, portions, terms;
	uint64_t slice_ns;
	double guessed_ns; /* see struct zen_context */
};

/* What one interval adds to an event, summed over its terms. */
struct zen_gain {
	uint64_t counted, enabled, running;
	double missed;	   /* the estimate for the time when a term was off the counters */
	double less, more; /* by how much the truth may lie below and above that */
	unsigned causes;
};

/* For @count of @plan's terms, from number @first on. Returns false if memory is short. */
bool zen_estimator_init(struct zen_estimator *estimator, const struct zen_plan *plan,
			const struct zen_counter *term, size_t first, size_t count);
void zen_estimator_free(struct zen_estimator *estimator);

/* For a new run. */
void zen_estimator_start(struct zen_estimator *estimator, uint64_t slice_ns);

/* Adds up an @interval. With @unwanted, a reset is about to discard it. */
struct zen_gain zen_estimate(struct zen_estimator *estimator, const uint64_t *interval,
			     bool unwanted);

/* The same for a calm one, quickly: it learns nothing from it. */
struct zen_gain zen_estimate_calm(const struct zen_estimator *estimator, const uint64_t *interval);

/* Whether two take their terms from the same words of an interval. */
bool zen_estimator_is_same(const struct zen_estimator *a, const struct zen_estimator *b);

/* What holds if the run ends now: ZEN_NO_TURN, and ZEN_LOPSIDED. */
unsigned zen_estimator_causes(const struct zen_estimator *estimator);

#endif
