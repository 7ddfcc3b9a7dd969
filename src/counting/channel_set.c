// SPDX-License-Identifier: BSD-3-Clause
#include "counting/channel_set.h"

#include <sys/param.h>

#include "counting/reader.h"

/* In time slices. */
#define LONG_SLICES 8	    /* for each of the instance's groups: an interval that is not short */
#define OWN_SCALE_SLICES 64 /* a part that had so many needs no other to stand in for it */
#define SOUND_SLICES 4	    /* of running time, before a window has a residual */

#define CHANGE 0.25	/* from one rate to the next, as a fraction of the greater */
#define MOST_ADDED 0.03 /* of the residual, as a fraction of a sound estimate */
#define VARIABILITY_STEP 0.125F
#define SWING 1.5 /* a bound on the rate in one time slice, as a fraction of the mean */

/*
 * The kernel counts a change of groups as running time, in which nothing is counted. The emulated
 * Linux 6.12 loses up to 8 us in each; we have no figure from silicon.
 */
#define SWITCH_NS 20000.0

#define FAULTS (ZEN_STARVED | ZEN_FROZEN | ZEN_CLOSED | ZEN_SATURATED | ZEN_BACKWARDS)

/* What the parts' counts say of the whole channel set. */
struct measure {
	double covered; /* the running time of the parts that can stand in for the rest */
	double absent;	/* the time off the counters, weighted by each channel's traffic */
	double rate;	/* if anything is covered */
	double missed;
	double leverage; /* by how much that changes, for weights that are wrong by 100% */
};

/* How the sum of count / weight over the parts changes, if weight moves from part to part. */
static double leverage_of(const struct zen_weights *weights, const double *slope)
{
	double mean = 0, even = 0, leverage = 0;

	for (size_t i = 0; i < weights->nr_parts; i++) {
		mean += weights->parts[i].even * slope[i];
		even += weights->parts[i].even;
	}
	for (size_t i = 0; i < weights->nr_parts; i++)
		leverage += weights->parts[i].even * __builtin_fabs(slope[i] - mean / even);
	return leverage;
}

/*
 * While a part of weight w counts c, the other channels carry c (1 - w) / w. Those amounts, over
 * the weighted time (1 - w) x running in which they passed, give the set's rate. That follows a
 * changing load at once, and is exact if the weights are, and the parts' time slices fill the time.
 */
static struct measure measure(const struct zen_weights *weights, const struct zen_counts *counts,
			      bool as_even)
{
	struct measure m = { .covered = counts->running,
			     .absent = counts->enabled - counts->running };
	double rest_count = counts->count, rest_ns = counts->running;

	if (weights) {
		double enabled = 0, running = 0, total = 0, slope[ZEN_MAX_PARTS];

		m.covered = rest_count = rest_ns = 0;
		for (size_t i = 0; i < weights->nr_parts; i++) {
			const struct zen_weight *part = &weights->parts[i];
			double weight = as_even ? part->even : part->weight;
			double rest = MAX(1 - weight, 1e-6); /* a part may hold all the traffic */

			total += weight;
			enabled += weight * counts[i].enabled;
			running += weight * counts[i].running;
			slope[i] = 0;
			if (!zen_weight_suffices(part, weight))
				continue;
			m.covered += counts[i].running;
			rest_count += counts[i].count * rest / weight;
			rest_ns += counts[i].running * rest;
			slope[i] = counts[i].count / (weight * weight);
		}
		m.absent = enabled / total - running;
		m.leverage = leverage_of(weights, slope);
	}
	if (m.absent < 0.5) /* less than the kernel's times can tell */
		m.absent = 0;
	if (rest_ns > 0)
		m.rate = rest_count / rest_ns;
	m.missed = m.rate * m.absent;
	return m;
}

/*
 * Scaling each part by its own times, as perf does, is right for a steady load with any weights.
 * For bursts it is not, as their share of a part's time slices is luck. So it takes many slices.
 */
static void scale_each(struct measure *m, const struct zen_weights *weights,
		       const struct zen_counts *counts, double slice_ns)
{
	double rate = 0, missed = 0;

	if (weights->nr_slots > weights->nr_channels)
		return;
	for (const struct zen_counts *c = counts; c < counts + weights->nr_parts; c++) {
		if (c->running < OWN_SCALE_SLICES * slice_ns)
			return;
		rate += c->count / c->running;
		missed += c->count / c->running * MAX(c->enabled - c->running, 0);
	}
	m->rate = rate;
	m->missed = missed;
}

/*
 * Measures an interval of a set with several parts, and bounds it. The estimate can be wrong by the
 * error of the weights, and by as much as the channels stray from them, which averages out in a
 * long interval. With no weights to go by, a quiet part says nothing of the others.
 */
static struct measure measure_parts(struct zen_channel_set *set, const struct zen_counts *counts,
				    double slice_ns, bool is_short, struct zen_estimate *e)
{
	struct zen_weights *weights = set->weights;
	double misfit = zen_weights_misfit(weights, counts), wrong = weights->error, error;
	double swing = SWING / zen_root(MAX(counts->enabled / slice_ns, 1));
	bool as_even = misfit > ZEN_MOST_MISFIT;
	struct measure m = measure(weights, counts, as_even);
	double weighted = m.missed;

	if (is_short && m.missed > 0)
		zen_weights_note_use(weights, as_even);
	scale_each(&m, weights, counts, slice_ns);
	if (as_even)
		error = 2 * swing * weighted;
	else
		error = wrong * m.leverage + 2 * MIN(wrong * wrong + misfit, swing) * weighted;
	e->less = e->more = MIN(error + __builtin_fabs(m.missed - weighted), 3 * m.missed);
	if (is_short && (as_even || !zen_weights_are_known(weights)))
		e->more = MAX(e->more, MIN(swing, 1) * (set->rates.peak - m.rate) * m.absent);
	return m;
}

static void end_window(struct zen_channel_set *set, struct zen_group_part *parts, double given)
{
	for (size_t i = 0; i < zen_channel_set_parts(set); i++)
		parts[i].count = parts[i].running = 0;
	set->window_ns = 0;
	set->given = given;
}

/*
 * An earlier run's rates could be of any age, so they go. But where the weights are lopsided, a
 * short run in the idle part's time slice has nothing else, and a 0 would bias the runs' sum.
 */
void zen_channel_set_start(struct zen_channel_set *set, struct zen_group_part *parts)
{
	if (set->weights && zen_weights_are_lopsided(set->weights)) {
		set->rates.variability = VARIABILITY_STEP;
		set->rates.gap = set->rates.short_age = 0;
	} else {
		set->rates = (struct zen_rates){ .last = -1, .last_short = -1 };
	}
	end_window(set, parts, 0);
}

/* Returns whether the rate has changed. */
static bool remember_rate(struct zen_rates *rates, const struct measure *m, bool is_short)
{
	double rate = m->rate, running = m->covered;
	bool changed;

	if (running < ZEN_ROUGH_NS) {
		rates->rough_count += (float)(rate * running);
		rates->rough_running += (float)running;
		running = rates->rough_running;
		rate = rates->rough_count / running;
		if (running < ZEN_ROUGH_NS && rates->last >= 0)
			return false;
	}
	rates->rough_count = rates->rough_running = 0;

	changed = rates->last >= 0 &&
		  __builtin_fabs(rate - rates->last) > CHANGE * MAX(rate, rates->last);
	rates->variability =
		(rates->variability > 1e-3F ? rates->variability * (1 - VARIABILITY_STEP) : 0) +
		(changed ? VARIABILITY_STEP : 0);
	rates->last = (float)rate;
	rates->peak = MAX(rates->peak, (float)rate);
	if (is_short) {
		rates->last_short = (float)rate;
		rates->short_age = 0;
	}
	return changed;
}

/*
 * Programs read where their load changes, so filling gaps from neighbouring intervals is biased: a
 * burst that misses its time slice is taken for the lull before it. The same intervals taken as one
 * have no such bias. What they give beyond the estimates made so far is the residual. This returns
 * how much of it to add to an interval: much to a mere guess while the load varies, and otherwise
 * too little to spoil a region.
 */
static double spend_residual(struct zen_channel_set *set, struct zen_group_part *parts,
			     const struct zen_counts *counts, const struct measure *m,
			     double slice_ns)
{
	double uncovered = counts->enabled - m->covered, added = 0, residual = 0;
	struct zen_counts window[ZEN_MAX_PARTS];
	size_t i = 0;
	bool ends;

	set->window_ns += counts->enabled;
	set->given += m->missed;
	do {
		struct zen_group_part *part = &parts[i];

		part->count += counts[i].count;
		part->running += counts[i].running;
		window[i] = (struct zen_counts){ part->count, set->window_ns, part->running, NULL };
	} while (++i < zen_channel_set_parts(set));

	ends = set->window_ns >= ZEN_WINDOW_SLICES * slice_ns;
	if (uncovered > 0 || ends) {
		struct measure whole = measure(set->weights, window, false);

		if (whole.covered >= SOUND_SLICES * slice_ns)
			residual = whole.missed - set->given;
		if (__builtin_fabs(residual) < 1e-6) /* or it would fade into an underflow */
			residual = 0;
	}
	if (uncovered > 0) {
		bool varies = m->covered <= 0 && set->rates.variability > 0;
		double pace = 1.0 / ZEN_WINDOW_SLICES + (varies ? set->rates.variability : 0);
		double most = varies ? m->missed : MOST_ADDED * m->missed;

		added = MAX(residual * MIN(pace * uncovered / slice_ns, 1), -most);
		if (!varies)
			added = MIN(added, most);
		set->given += added;
	}
	if (ends)
		end_window(set, parts, added - residual);
	return added;
}

/* Short regions are more like each other than like the long spans between them. */
static unsigned guess(struct zen_rates *rates, struct measure *m, bool is_short,
		      const struct zen_context *context)
{
	double rate = is_short && rates->last_short >= 0 ? rates->last_short : rates->last;

	rates->gap += (float)m->absent;
	if (rate < 0)
		return rates->gap > ZEN_INSTANT_NS ? ZEN_NO_TURN : 0;
	m->rate = rate;
	m->missed = rate * m->absent;

	/* A rate that has held steady makes a sound estimate, for a while. */
	if (context->unwanted || m->absent <= 0 ||
	    (rate > 0 && rates->variability <= 0 &&
	     rates->gap <= 2 * LONG_SLICES * context->slice_ns))
		return 0;
	*context->guessed_ns += m->absent;
	return *context->guessed_ns > ZEN_INSTANT_NS ? ZEN_GUESSED : 0;
}

/*
 * Widens the bounds for the time when no part stood in for the rest. The rate may then have been
 * anything from 0 to the peak, but many time slices both on and off the counters narrow that.
 */
static void bound_gaps(struct zen_estimate *e, const struct zen_channel_set *set,
		       const struct measure *m, double enabled, const struct zen_context *context)
{
	double gaps = MIN(enabled - m->covered, m->absent), peak = set->rates.peak, swing = 1;
	double slice_ns = context->slice_ns;

	if (gaps <= 0)
		return;
	if (m->covered > 0)
		swing = MIN(SWING * zen_root(slice_ns / m->covered + slice_ns / gaps), 1);
	else if (peak <= 0)
		peak = context->top_rate;
	e->less += swing * gaps * m->rate;
	e->more += swing * gaps * MAX(peak - m->rate, m->rate);
}

/* The most time that changes of group can have hidden in an interval. */
static double switching_ns(const struct zen_counts *counts, size_t nr_parts, double slice_ns)
{
	for (const struct zen_counts *c = counts; c < counts + nr_parts; c++)
		if (c->running > 0 && c->running < c->enabled)
			return MIN(SWITCH_NS * MAX(c->enabled / slice_ns, 1), c->enabled);
	return 0;
}

struct zen_estimate zen_channel_set_estimate(struct zen_channel_set *set,
					     struct zen_group_part *parts,
					     const struct zen_counts *counts,
					     const struct zen_context *context)
{
	double slice_ns = context->slice_ns, added = 0;
	/* By its length: the time slices that it happened to get would bias the window. */
	bool brief = counts->enabled < LONG_SLICES * MAX(parts->instance_groups, 2) * slice_ns;
	bool is_short = brief && !context->unwanted;
	struct zen_rates *rates = &set->rates;
	bool first = rates->last < 0;
	struct zen_estimate e = { 0 };
	struct measure m;

	if (set->weights) {
		e.causes = zen_weights_learn(set->weights, counts, slice_ns, brief);
		m = measure_parts(set, counts, slice_ns, is_short, &e);
	} else {
		m = measure(NULL, counts, false);
	}
	if (m.covered <= 0) {
		unsigned causes = guess(rates, &m, is_short, context);

		e.causes |= context->unwanted ? 0 : causes;
	} else {
		if (remember_rate(rates, &m, is_short) && rates->gap > ZEN_INSTANT_NS &&
		    !context->unwanted)
			e.causes |= ZEN_GUESSED;
		added = first ? rates->gap * m.rate : 0;
		rates->gap = 0;
	}
	bound_gaps(&e, set, &m, counts->enabled, context);
	e.more += m.rate * switching_ns(counts, zen_channel_set_parts(set), slice_ns);
	if (context->causes & ZEN_WRAPPED)
		e.more = context->top_rate * counts->enabled;

	rates->short_age += (float)counts->enabled;
	if (rates->short_age > 2 * ZEN_WINDOW_SLICES * slice_ns)
		rates->last_short = -1;
	if (context->unwanted)
		rates->gap = 0;
	if (first || context->causes & (ZEN_UNMULTIPLEXED | FAULTS))
		end_window(set, parts, 0);
	else if (is_short)
		added = spend_residual(set, parts, counts, &m, slice_ns);

	/* What is added belongs to other intervals, so it moves the estimate within its bounds. */
	e.missed = m.missed + added;
	e.less = MAX(MIN(e.less, m.missed) + added, 0);
	e.more = MAX(e.more - added, 0);
	return e;
}

unsigned zen_channel_set_causes(const struct zen_channel_set *set)
{
	return (set->rates.last < 0 && set->rates.gap > 0 ? ZEN_NO_TURN : 0) |
	       (set->weights && zen_weights_are_lopsided(set->weights) ? ZEN_LOPSIDED : 0);
}
