// SPDX-License-Identifier: BSD-3-Clause
#include "counting/sum.h"

#define TOP ((uint64_t)INT64_MAX)

void zen_sum_start(struct zen_sum *sum, uint64_t slice_ns)
{
	*sum = (struct zen_sum){ .request = sum->request,
				 .estimator = sum->estimator,
				 .nr_counters = sum->nr_counters,
				 .own_causes = sum->own_causes,
				 .causes = sum->own_causes,
				 .fraction = 0.5 };
	zen_estimator_start(&sum->estimator, slice_ns);
}

static bool is_time(const struct zen_sum *sum)
{
	return sum->request->measure != ZEN_MEASURE_COUNT;
}

/* For a request with :time, the total after @gain. */
static uint64_t time_after(const struct zen_sum *sum, const struct zen_gain *gain)
{
	return (sum->request->measure == ZEN_MEASURE_ENABLED ? sum->enabled + gain->enabled
							     : sum->running + gain->running) /
	       sum->nr_counters;
}

/* What an interval adds to a count; more than TOP if that is too much to tell. */
static uint64_t count_step(struct zen_sum *sum, const struct zen_gain *gain)
{
	uint64_t weight = sum->request->formula.weight, counted, missed;

	sum->fraction += gain->estimate.missed * (double)weight;
	if (__builtin_mul_overflow(gain->counted, weight, &counted) || counted > TOP ||
	    sum->fraction >= (double)TOP) {
		sum->fraction = 0.5;
		return TOP + 1;
	}
	missed = (uint64_t)(int64_t)sum->fraction;
	sum->fraction -= (double)(int64_t)missed;
	return counted + missed;
}

uint64_t zen_sum_latest(const struct zen_sum *sum)
{
	uint64_t total = zen_peek(sum->total), shown = zen_peek(sum->shown);

	return !zen_peek(sum->capped) && (int64_t)(shown - total) > 0 ? shown : total;
}

/* A fast read can have shown more than an interval that then goes wrong has counted. */
static uint64_t step_of(struct zen_sum *sum, const struct zen_gain *gain)
{
	uint64_t total = zen_peek(sum->total), step = 0;
	uint64_t ahead = zen_sum_latest(sum) - total;

	if (!is_time(sum))
		step = count_step(sum, gain);
	else if (time_after(sum, gain) > total)
		step = time_after(sum, gain) - total;
	return ahead > step ? ahead : step;
}

bool zen_sum_peek(const struct zen_sum *sum, const uint64_t *interval, uint64_t *total)
{
	uint64_t step;

	*total = zen_peek(sum->total);
	if (!sum->nr_counters)
		return true;
	if (is_time(sum)) {
		struct zen_gain gain = zen_estimate_exact(&sum->estimator, interval);

		step = time_after(sum, &gain) - *total;
	} else if (__builtin_mul_overflow(zen_estimator_count(&sum->estimator, interval),
					  sum->request->formula.weight, &step)) {
		return false;
	}
	*total += step;
	return (step | (*total - zen_peek(sum->origin))) <= TOP;
}

/* @sum + @more, rounded up, or TOP if that is less. */
static uint64_t add_capped(uint64_t sum, double more)
{
	uint64_t whole = more < (double)TOP ? (uint64_t)(int64_t)more : TOP;

	sum += whole + ((double)whole < more && whole < TOP);
	return sum < TOP ? sum : TOP;
}

static void widen_bounds(struct zen_sum *sum, const struct zen_gain *gain, uint64_t step)
{
	uint64_t weight = sum->request->formula.weight;
	uint64_t less = add_capped(0, gain->estimate.less * (double)weight);

	sum->less += less < step ? less : step;
	sum->more = add_capped(sum->more, gain->estimate.more * (double)weight);
}

unsigned zen_sum_add(struct zen_sum *sum, const struct zen_gain *gain)
{
	uint64_t total = zen_peek(sum->total), step = step_of(sum, gain);
	unsigned causes = gain->estimate.causes;

	if (gain->estimate.less + gain->estimate.more > 0 && !is_time(sum))
		widen_bounds(sum, gain, step);
	sum->enabled += gain->enabled;
	sum->running += gain->running;
	sum->unwatched += gain->enabled > gain->running ? gain->enabled - gain->running : 0;
	sum->counted |= gain->counted || gain->estimate.missed > 0;
	sum->total_capped |= (step | (total + step)) > TOP;
	if (zen_peek(sum->capped) || (step | (total + step - zen_peek(sum->origin))) > TOP) {
		zen_poke(sum->capped, true);
		causes |= ZEN_CAPPED;
	}
	zen_poke(sum->total, total + step);
	sum->recent_causes |= causes;
	sum->causes |= causes;
	return causes;
}

long long zen_sum_show(struct zen_sum *sum, uint64_t total)
{
	/* Below 0 if a handler has just read later, and reset. */
	long long value = (long long)(total - zen_peek(sum->origin));

	zen_poke(sum->shown, total);
	return zen_peek(sum->capped) ? INT64_MAX : value > 0 ? value : 0;
}

void zen_sum_reset(struct zen_sum *sum, bool reuse)
{
	if (!reuse) {
		zen_poke(sum->shown, zen_peek(sum->total));
		sum->unwatched = 0;
		sum->counted = false;
	}
	zen_poke(sum->origin, zen_peek(sum->shown));
	zen_poke(sum->capped, false);
}

long long zen_sum_total(const struct zen_sum *sum)
{
	return (long long)(sum->total_capped ? TOP : zen_peek(sum->total));
}

struct zen_value zen_sum_value(const struct zen_sum *sum)
{
	uint64_t nr = sum->nr_counters ? sum->nr_counters : 1;
	struct zen_value value = {
		.count = zen_sum_total(sum),
		.enabled = (long long)(sum->enabled / nr),
		.running = (long long)(sum->running / nr),
		.causes = sum->causes & ~(unsigned)ZEN_NO_TURN,
		.recent_causes = sum->recent_causes | sum->own_causes,
	};
	unsigned passing = zen_estimator_causes(&sum->estimator);

	value.low = sum->less < (uint64_t)value.count ? value.count - (long long)sum->less : 0;
	if (__builtin_add_overflow(value.count, sum->more, &value.high))
		value.high = INT64_MAX;
	if (!sum->counted && sum->unwatched / nr > ZEN_INSTANT_NS)
		passing |= ZEN_NOTHING_SEEN;
	if (sum->total_capped)
		passing |= ZEN_CAPPED;
	value.causes |= passing;
	value.recent_causes |= passing;
	if (value.running && value.running < value.enabled / 100 * ZEN_LOW_SHARE_PERCENT)
		value.causes |= ZEN_LOW_SHARE;
	return value;
}
