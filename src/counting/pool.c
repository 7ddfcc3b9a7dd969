// SPDX-License-Identifier: BSD-3-Clause
#include "counting/pool.h"

#include "counting/reader.h"

/* In turns of the kernel's rotation. */
#define LONG_TURNS 8	   /* for each of the instance's groups */
#define OWN_SCALE_TURNS 64 /* a portion that had so many needs no other to stand in for it */
#define LONG_GAP_TURNS 16
#define STRETCH_TURNS 250
#define SHORT_RATE_TURNS 500 /* for which the rate of a short interval is kept */
#define SOUND_TURNS 4	     /* of running time, before a stretch has anything to say */

#define STEADY_NS 100000.0 /* a rate from less running time is too rough to keep */
#define CHANGE 0.25	   /* from one rate to the next, as a fraction of the greater */
#define MOST_PAID 0.03	   /* of a sound estimate */
#define UNREST_STEP 0.125F
#define NO_DEBT 1e-6 /* events; a debt must not fade into a floating-point underflow */

#define FAULTS (ZEN_STARVED | ZEN_FROZEN | ZEN_CLOSED | ZEN_SATURATED | ZEN_BACKWARDS)

/* What some slices say of a whole pool. */
struct measure {
	double covered; /* the running time of the portions that can stand in for the rest */
	double absent;	/* the time off the counters, weighted by each portion's traffic */
	double rate;	/* if anything is covered */
	double missed;
};

/*
 * While a portion of weight w counts c, the rest of the pool carries c (1 - w) / w. Those amounts,
 * over the weighted time (1 - w) x running in which they passed, give the pool's rate. That follows
 * a changing load at once, and is exact if the weights are, and the portions' turns fill the time.
 */
static struct measure measure(const struct zen_spread *spread, const struct zen_slice *slice,
			      bool as_even)
{
	struct measure m = { .covered = slice->running, .absent = slice->enabled - slice->running };
	double rest_count = slice->count, rest_ns = slice->running;

	if (spread)
		m.covered = m.absent = rest_count = rest_ns = 0;
	for (size_t i = 0; spread && i < spread->portions; i++) {
		double weight = as_even ? spread->of[i].even : spread->of[i].weight;

		m.absent += weight * (slice[i].enabled - slice[i].running);
		if (!as_even && !zen_spread_trusts(spread, i))
			continue;
		m.covered += slice[i].running;
		rest_count += slice[i].count * (1 - weight) / weight;
		rest_ns += slice[i].running * (1 - weight);
	}
	if (m.absent < 0)
		m.absent = 0;
	if (rest_ns > 0)
		m.rate = rest_count / rest_ns;
	m.missed = m.rate * m.absent;
	return m;
}

/*
 * Scaling each portion by its own times is right for a steady load of any spread. For even bursts
 * it is not, as their share of a portion's turns is luck. So it takes many turns, or a spread that
 * is known to be uneven.
 */
static void scale_each(struct measure *m, const struct zen_slice *slice,
		       const struct zen_spread *spread, double slice_ns)
{
	double least_ns = (spread->uneven ? LONG_TURNS : OWN_SCALE_TURNS) * slice_ns;
	double rate = 0, missed = 0;

	for (size_t i = 0; i < spread->portions; i++) {
		if (slice[i].running < least_ns)
			return;
		rate += slice[i].count / slice[i].running;
		if (slice[i].running < slice[i].enabled)
			missed += slice[i].count / slice[i].running *
				  (slice[i].enabled - slice[i].running);
	}
	m->rate = rate;
	m->missed = missed;
}

static void end_stretch(struct zen_pool *pool, struct zen_portion *portion, double given)
{
	for (size_t i = 0; i < zen_pool_portions(pool); i++)
		portion[i].count = portion[i].running = 0;
	pool->stretch_ns = 0;
	pool->given = given;
}

void zen_pool_start(struct zen_pool *pool, struct zen_portion *portion)
{
	struct zen_pool fresh = { .spread = pool->spread, .rate = -1, .short_rate = -1 };

	/*
	 * An earlier run's rates could be of any age, so they go. But where the spread is lopsided,
	 * a short run in the idle portion's turn has nothing else, and a 0 would bias the runs'
	 * sum.
	 */
	for (size_t i = 0; pool->spread && i < pool->spread->portions; i++) {
		if (!zen_spread_trusts(pool->spread, i)) {
			fresh.rate = pool->rate;
			fresh.short_rate = pool->short_rate;
			fresh.unrest = UNREST_STEP;
		}
	}
	if (pool->spread)
		zen_spread_watch_anew(pool->spread);
	*pool = fresh;
	end_stretch(pool, portion, 0);
}

/* Returns whether the rate has changed. */
static bool remember_rate(struct zen_pool *pool, const struct measure *m, bool is_short)
{
	double rate = m->rate, running = m->covered, greater, lesser;
	bool changed;

	if (running < STEADY_NS) {
		pool->rough_count += (float)(rate * running);
		pool->rough_running += (float)running;
		running = pool->rough_running;
		rate = pool->rough_count / running;
		if (running < STEADY_NS && pool->rate >= 0)
			return false;
	}
	pool->rough_count = pool->rough_running = 0;

	greater = rate > pool->rate ? rate : pool->rate;
	lesser = rate > pool->rate ? pool->rate : rate;
	changed = lesser >= 0 && greater - lesser > CHANGE * greater;
	pool->unrest = (pool->unrest > 1e-3F ? pool->unrest * (1 - UNREST_STEP) : 0) +
		       (changed ? UNREST_STEP : 0);
	pool->rate = rate;
	if (is_short) {
		pool->short_rate = (float)rate;
		pool->short_age = 0;
	}
	return changed;
}

/*
 * Programs read where their load changes, so filling the gaps between turns from neighbouring
 * intervals is biased: a burst that misses its turn is taken for the lull before it. The same
 * intervals taken as one have no such bias. What they give beyond the estimates made so far is a
 * debt. It is paid quickly into intervals that are mere guesses while the load is restless, and
 * otherwise slowly, and in amounts too small to spoil a region.
 */
static double repay(struct zen_pool *pool, struct zen_portion *portion,
		    const struct zen_slice *slice, const struct measure *m, double slice_ns)
{
	double uncovered = slice->enabled - m->covered, payment = 0, debt = 0;
	struct zen_slice stretch[ZEN_MAX_PORTIONS];
	size_t i = 0;
	bool ends;

	pool->stretch_ns += slice->enabled;
	pool->given += m->missed;
	do {
		portion[i].count += slice[i].count;
		portion[i].running += slice[i].running;
		stretch[i] = (struct zen_slice){ portion[i].count, pool->stretch_ns,
						 portion[i].running };
	} while (++i < zen_pool_portions(pool));

	ends = pool->stretch_ns >= STRETCH_TURNS * slice_ns;
	if (uncovered > 0 || ends) {
		struct measure whole = measure(pool->spread, stretch, false);

		if (whole.covered >= SOUND_TURNS * slice_ns)
			debt = whole.missed - pool->given;
		if (debt > -NO_DEBT && debt < NO_DEBT)
			debt = 0;
	}
	if (uncovered > 0) {
		bool restless = m->covered <= 0 && pool->unrest > 0;
		double pace = 1.0 / STRETCH_TURNS + (restless ? pool->unrest : 0);
		double most_back = restless ? m->missed : MOST_PAID * m->missed;
		double fraction = pace * uncovered / slice_ns;

		payment = fraction < 1 ? debt * fraction : debt;
		if (payment < -most_back)
			payment = -most_back;
		if (!restless && payment > most_back)
			payment = most_back;
		pool->given += payment;
	}
	if (ends)
		end_stretch(pool, portion, payment - debt);
	return payment;
}

/* Short regions are more like each other than like the long spans between them. */
static unsigned guess(struct zen_pool *pool, struct measure *m, bool is_short,
		      const struct zen_context *context)
{
	double rate = is_short && pool->short_rate >= 0 ? pool->short_rate : pool->rate;

	pool->gap += (float)m->absent;
	if (rate < 0)
		return pool->gap > ZEN_INSTANT_NS ? ZEN_NO_TURN : 0;
	m->missed = rate * m->absent;

	/* A rate that has held steady makes a sound estimate, for a while. */
	if (context->unwanted || m->absent <= 0 ||
	    (rate > 0 && pool->unrest <= 0 && pool->gap <= LONG_GAP_TURNS * context->slice_ns))
		return 0;
	*context->guessed_ns += m->absent;
	return *context->guessed_ns > ZEN_INSTANT_NS ? ZEN_GUESSED : 0;
}

double zen_pool_estimate(struct zen_pool *pool, struct zen_portion *portion,
			 const struct zen_slice *slice, const struct zen_context *context,
			 unsigned *causes)
{
	double slice_ns = context->slice_ns,
	       groups = portion->instance_groups > 2 ? portion->instance_groups : 2;
	/* By its length and not by the turns that it happened to get, which would bias the stretch.
	 */
	bool is_short = !context->unwanted && slice->enabled < LONG_TURNS * groups * slice_ns;
	bool first = pool->rate < 0;
	unsigned found = 0;
	struct measure m;

	if (pool->spread && !context->unwanted)
		found = is_short ? zen_spread_learn(pool->spread, slice, slice_ns)
				 : zen_spread_watch(pool->spread, slice, slice_ns);
	m = measure(pool->spread, slice, !is_short);
	if (pool->spread)
		scale_each(&m, slice, pool->spread, slice_ns);
	if (m.covered <= 0) {
		found |= guess(pool, &m, is_short, context);
	} else {
		if (remember_rate(pool, &m, is_short) && pool->gap > ZEN_INSTANT_NS)
			found |= ZEN_GUESSED;
		if (first)
			m.missed += pool->gap * m.rate;
		pool->gap = 0;
	}

	pool->short_age += (float)slice->enabled;
	if (pool->short_age > SHORT_RATE_TURNS * slice_ns)
		pool->short_rate = -1;
	if (context->unwanted)
		pool->gap = 0;
	else
		*causes |= found;
	if (first || context->flags & (ZEN_CALM | FAULTS))
		end_stretch(pool, portion, 0);
	else if (is_short)
		m.missed += repay(pool, portion, slice, &m, slice_ns);
	return m.missed;
}
