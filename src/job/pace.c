// SPDX-License-Identifier: BSD-3-Clause
#include "job/pace.h"

#include <sys/param.h>

#include "base/clock.h"

/* The default interval doubles after each so many samples: a day then takes about 8000. */
#define FIRST_INTERVAL_NS (250 * NS_PER_MS)
#define SAMPLES_TO_DOUBLE 1000

/* Any interval doubles when the file reaches the first size, and with each further step. */
#define FIRST_BYTES (UINT64_C(32) << 20)
#define STEP_BYTES (UINT64_C(4) << 20)

#define LAST_INTERVAL_NS (3600 * NS_PER_S) /* well within the time that a counter takes to wrap */

/*
 * A sample interrupts a CPU for each group, at a cost that differs tenfold among nodes. The default
 * interval is so many times that cost, to stay well under 0.1% of a core; but within a limit.
 */
#define INTERVAL_OVER_COST 1500
#define LONGEST_FOR_COST_NS (2 * NS_PER_S)

struct pace pace_new(uint64_t interval)
{
	return (struct pace){ .interval = interval ? interval : FIRST_INTERVAL_NS,
			      .chosen = interval,
			      .double_at = FIRST_BYTES };
}

uint64_t pace_next(struct pace *pace, uint64_t cost, uint64_t size)
{
	bool large = size >= pace->double_at;

	pace->cost = pace->samples++ ? (3 * pace->cost + cost) / 4 : cost;
	if (large)
		pace->double_at += STEP_BYTES;
	if (large || (!pace->chosen && pace->samples % SAMPLES_TO_DOUBLE == 0))
		pace->interval = MIN(2 * pace->interval, LAST_INTERVAL_NS);
	if (pace->chosen)
		return pace->interval;
	return MAX(pace->interval, MIN(INTERVAL_OVER_COST * pace->cost, LONGEST_FOR_COST_NS));
}
