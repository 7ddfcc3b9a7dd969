// SPDX-License-Identifier: BSD-3-Clause
#include "job/sample_interval.h"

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
#define INTERVAL_OVER_COST 2000
#define LONGEST_FOR_COST_NS (2 * NS_PER_S)

struct sample_interval sample_interval_new(uint64_t ns)
{
	return (struct sample_interval){ .ns = ns ? ns : FIRST_INTERVAL_NS,
					 .chosen = ns,
					 .double_at = FIRST_BYTES };
}

uint64_t sample_interval_next(struct sample_interval *interval, uint64_t cost, uint64_t size)
{
	bool large = size >= interval->double_at;

	interval->cost = interval->samples++ ? (3 * interval->cost + cost) / 4 : cost;
	if (large)
		interval->double_at += STEP_BYTES;
	if (large || (!interval->chosen && interval->samples % SAMPLES_TO_DOUBLE == 0))
		interval->ns = MIN(2 * interval->ns, LAST_INTERVAL_NS);
	if (interval->chosen)
		return interval->ns;
	return MAX(interval->ns, MIN(INTERVAL_OVER_COST * interval->cost, LONGEST_FOR_COST_NS));
}
