/* SPDX-License-Identifier: BSD-3-Clause */
/* One event's value and health, from a start on. Nothing here locks or allocates. */
#ifndef ZEN_COUNTING_SUM_H
#define ZEN_COUNTING_SUM_H

#include "base/relaxed.h"
#include "counting/estimate.h"
#include "counting/set.h"

struct zen_sum {
	const struct zen_request *request; /* NULL for a gap */
	size_t nr_counters;
	struct zen_estimator estimator;
	unsigned own_causes; /* those that the request itself has */

	uint64_t enabled, running; /* summed over its counters */
	uint64_t unwatched;  /* of that, the time off the counters since a start or a fresh reset */
	bool counted;	     /* or estimated anything at all, since then */
	double fraction;     /* of the estimates, not yet in the total */
	uint64_t less, more; /* from the total to its bounds */
	unsigned causes, recent_causes;
	bool total_capped; /* the total has passed 2^63 - 1 */

	/*
	 * A fast read, a read with :grain and a reset that reuses a read use these in no critical
	 * section. The totals go round at 2^64, so a set that is reset often enough never runs out.
	 */
	_Atomic uint64_t total;	 /* since the start */
	_Atomic uint64_t shown;	 /* the total at the last zen_sum_show() */
	_Atomic uint64_t origin; /* the total at the last reset */
	atomic_bool capped;	 /* it has gained more than 2^63 - 1 since then */
};

void zen_sum_start(struct zen_sum *sum, uint64_t slice_ns);

/* Adds an interval, and returns its causes. */
unsigned zen_sum_add(struct zen_sum *sum, const struct zen_gain *gain);

/* What the total would be after an exact @interval. False if it is too near the top to say.
 */
bool zen_sum_peek(const struct zen_sum *sum, const uint64_t *interval, uint64_t *total);

/* The total, or a later one that a fast read has shown. */
uint64_t zen_sum_latest(const struct zen_sum *sum);

/* The value since the start or the last reset, at the @total that one of those two gave. */
long long zen_sum_show(struct zen_sum *sum, uint64_t total);

/* Counts from 0 again: from the last zen_sum_show() with @reuse, and otherwise from now. */
void zen_sum_reset(struct zen_sum *sum, bool reuse);

/* The value since the start. */
long long zen_sum_total(const struct zen_sum *sum);

/* The same, with its health as it would be if the run ended now. */
struct zen_value zen_sum_value(const struct zen_sum *sum);

#endif
