// SPDX-License-Identifier: BSD-3-Clause
#include "estimate.h"

/*
 * Scaling each term by its own times is right for any spread of traffic over the channels, but is
 * far out if the load changes between one group's turn and the next. Scaling the pool as a whole is
 * the reverse. The first wins once every term has had this many turns; see docs/accuracy.md.
 */
#define OWN_SCALE_TURNS 8

/* A rate from less running time than this is blended with the one before. */
#define STEADY_NS 100000.0

static void remember_rate(struct zen_pool *pool, double count, double running)
{
	double keep = running >= STEADY_NS ? 0 : pool->running > STEADY_NS ? 0.5 : 1;

	pool->count = pool->count * keep + count;
	pool->running = pool->running * keep + running;
}

static double scaled_each(const struct zen_source *source, size_t size,
			  const struct zen_readings *readings)
{
	double missed = 0;

	for (size_t i = 0; i < size; i++) {
		const struct zen_tap *tap = &readings->tap[source[i].tap];

		if (tap->running < tap->enabled)
			missed += (double)readings->counter[source[i].counter].delta *
				  (double)(tap->enabled - tap->running) / (double)tap->running;
	}
	return missed;
}

void zen_estimate(struct zen_sum *sum, struct zen_pool *pool, const struct zen_source *source,
		  const struct zen_readings *readings)
{
	uint64_t count = 0, enabled = 0, running = 0, shortest = UINT64_MAX;

	for (size_t i = 0; i < pool->size; i++) {
		const struct zen_tap *tap = &readings->tap[source[i].tap];

		count += readings->counter[source[i].counter].delta;
		enabled += tap->enabled;
		running += tap->running;
		if (tap->running < shortest)
			shortest = tap->running;
	}
	sum->counted += count;
	sum->enabled += enabled;
	sum->running += running;

	if (!running)
		pool->carried += enabled;
	else
		remember_rate(pool, (double)count, (double)running);

	if (running && running < enabled)
		sum->estimated +=
			shortest >= OWN_SCALE_TURNS * readings->turn_ns
				? scaled_each(source, pool->size, readings)
				: (double)count * (double)(enabled - running) / (double)running;
	if (pool->carried && pool->running > 0) {
		sum->estimated += (double)pool->carried * pool->count / pool->running;
		pool->carried = 0;
	}
}
