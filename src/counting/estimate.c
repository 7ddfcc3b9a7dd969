// SPDX-License-Identifier: BSD-3-Clause
#include "estimate.h"

#include "warn.h"

/*
 * Scaling each term by its own times is right for any spread of traffic over the channels, but is
 * far out if the load changes between one group's turn and the next. Scaling the pool as a whole is
 * the reverse. The first wins once every term has had this many turns; see docs/accuracy.md.
 */
#define OWN_SCALE_TURNS 8

/* A rate from less running time than this is blended with the one before. */
#define STEADY_NS 100000.0

/* A pool's sums over one interval. */
struct slice {
	uint64_t count, enabled, running;
};

/* Signed conversion is one instruction, and nothing here comes near 2^63. */
static double real(uint64_t number)
{
	return (double)(int64_t)number;
}

static void remember_rate(struct zen_pool *pool, double count, double running)
{
	double keep = running >= STEADY_NS ? 0 : pool->running > STEADY_NS ? 0.5 : 1;

	/* An idle counter's rate must not fade into a floating-point underflow, which can trap. */
	pool->count = (pool->count > 1e-6 ? pool->count * keep : 0) + count;
	pool->running = pool->running * keep + running;
}

static double scaled(uint64_t count, uint64_t enabled, uint64_t running)
{
	return running < enabled ? real(count) * real(enabled - running) / real(running) : 0;
}

/* What a pool missed in an interval in which some of it ran. */
static double missed(const struct zen_pool *pool, const struct slice *slice,
		     const struct zen_source *source, const struct zen_readings *readings)
{
	double each = 0;

	for (size_t i = 0; i < pool->size; i++) {
		const struct zen_tap *tap = &readings->tap[source[i].tap];

		if (tap->running < OWN_SCALE_TURNS * readings->turn_ns)
			return scaled(slice->count, slice->enabled, slice->running);
		each += scaled(readings->counter[source[i].counter].delta, tap->enabled,
			       tap->running);
	}
	return each;
}

static double fill(struct zen_pool *pool, const struct slice *slice,
		   const struct zen_source *source, const struct zen_readings *readings)
{
	double estimate = 0;

	if (slice->running)
		estimate = missed(pool, slice, source, readings);
	else
		pool->carried += slice->enabled;

	if (pool->running > 0)
		estimate += real(pool->carried) * pool->count / pool->running;
	if (pool->running > 0 || readings->unwanted)
		pool->carried = 0;
	if (pool->carried > (uint64_t)pool->size * ZEN_INSTANT_NS)
		zen_warn(ZEN_WARN_UNMEASURED);
	return estimate;
}

void zen_estimate(struct zen_sum *sum, struct zen_pool *pool, size_t count,
		  const struct zen_source *source, const struct zen_readings *readings)
{
	struct zen_sum next = *sum;

	for (; count--; source += pool++->size) {
		struct slice slice = { 0 };

		for (size_t i = 0; i < pool->size; i++) {
			slice.count += readings->counter[source[i].counter].delta;
			slice.enabled += readings->tap[source[i].tap].enabled;
			slice.running += readings->tap[source[i].tap].running;
		}
		next.counted += slice.count;
		next.enabled += slice.enabled;
		next.running += slice.running;
		if (slice.running)
			remember_rate(pool, real(slice.count), real(slice.running));
		if (slice.running < slice.enabled || pool->carried)
			next.estimated += fill(pool, &slice, source, readings);
	}
	*sum = next;
}
