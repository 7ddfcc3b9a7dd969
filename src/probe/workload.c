// SPDX-License-Identifier: BSD-3-Clause
#include "probe/workload.h"

#include <sys/param.h>

#define LINE_WORDS (WORKLOAD_LINE / sizeof(uint64_t))
#define MOST_SCATTERED (UINT64_C(1) << 20) /* loads in one run: about 0.1 s from DRAM */
#define PREFETCH_DISTANCE 16
#define L2S_IN_REGION 4 /* which is at most half of the smallest L3 of any generation */
#define SMALL_LINES 1024
#define PASSES 64

/* The largest power of two that fits. */
static uint64_t walked_lines(const struct workspace *space)
{
	return UINT64_C(1) << (63 - __builtin_clzll(space->traffic.size / WORKLOAD_LINE));
}

/* Each address depends on the word just loaded, through a mask that the compiler cannot see is 0.
 */
static uint64_t chase(struct workspace *space)
{
	static const volatile uint64_t opaque_zero;
	const volatile uint64_t *word = space->traffic.memory;
	uint64_t lines = walked_lines(space), loads = MIN(lines, MOST_SCATTERED);
	uint64_t line = space->line, zero = opaque_zero;

	for (uint64_t i = 0; i < loads; i++)
		line = workload_next_line(line + (word[line * LINE_WORDS] & zero), lines);
	space->line = line;
	return loads;
}

/* Zen 1 and 2 count these fills with an event of their own. */
static uint64_t prefetch(struct workspace *space)
{
	const volatile uint64_t *word = space->traffic.memory;
	uint64_t lines = walked_lines(space), loads = MIN(lines, MOST_SCATTERED);
	uint64_t line = space->line, ahead = line;

	for (int i = 0; i < PREFETCH_DISTANCE; i++)
		ahead = workload_next_line(ahead, lines);
	for (uint64_t i = 0; i < loads; i++) {
		__builtin_prefetch(&space->traffic.memory[ahead * LINE_WORDS]);
		(void)word[line * LINE_WORDS];
		ahead = workload_next_line(ahead, lines);
		line = workload_next_line(line, lines);
	}
	space->line = line;
	return loads;
}

static uint64_t sweep(const struct workspace *space, size_t size, unsigned passes)
{
	struct traffic region = space->traffic;

	region.size = MIN(region.size, size);
	for (unsigned pass = 0; pass < passes; pass++)
		traffic_pass(&region, TRAFFIC_READ);
	return passes * (region.size / WORKLOAD_LINE);
}

static uint64_t calculate(void)
{
	static volatile double number[SMALL_LINES][LINE_WORDS];

	for (unsigned pass = 0; pass < PASSES; pass++)
		for (size_t i = 0; i < SMALL_LINES; i++)
			number[i][0] = number[i][0] * 0.75 + 1;
	return (uint64_t)PASSES * SMALL_LINES;
}

uint64_t workload_run(struct workspace *space, enum workload workload)
{
	switch (workload) {
	case WORKLOAD_STREAM:
		return sweep(space, SIZE_MAX, 1);
	case WORKLOAD_CHASE:
		return chase(space);
	case WORKLOAD_PREFETCH:
		return prefetch(space);
	case WORKLOAD_IN_L3:
		return sweep(space, L2S_IN_REGION * space->l2_size, PASSES);
	default:
		return calculate();
	}
}

void workload_warm(struct workspace *space, enum workload workload)
{
	if (workload == WORKLOAD_IN_L3 || workload == WORKLOAD_IN_L2)
		workload_run(space, workload);
}
