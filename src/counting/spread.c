// SPDX-License-Identifier: BSD-3-Clause
/*
 * A sample is each portion's rate over a few of its turns. A load that changes between turns makes
 * the rates differ by chance, so a difference counts only as far as it stands out from the samples'
 * own scatter. Squares are compared, as libpapi does not link libm.
 */
#include "counting/spread.h"

#include <stdlib.h>

#include "counting/cause.h"

#define SAMPLE_TURNS 4	 /* of each portion */
#define LOPSIDED_TURNS 8 /* likewise */
#define WATCH_TURNS 250
#define FEWEST_SAMPLES 7 /* which takes 8, as their number fades too */
#define COMPARABLE_NS 20000.0
#define KEEP (1 - 1.0 / 128)
#define KEEP_DRIFT 0.75
#define FLOOR 1e-3 /* of a portion's even share: no weight is 0 */

#define SURE 3.0       /* standard errors from even */
#define MATTERS 0.05   /* of a portion's even share, beyond those */
#define CHANGED 6.0    /* standard deviations of one sample, by which the drift must stand out */
#define NO_CHANGE 0.10 /* of a portion's even share */

#define for_each_weight(s, spread) \
	for (struct zen_weight *s = (spread)->of; (s) < (spread)->of + (spread)->portions; (s)++)

struct zen_spread *zen_spread_new(size_t portions)
{
	struct zen_spread *spread = calloc(1, sizeof(*spread) + portions * sizeof(spread->of[0]));

	if (spread)
		spread->portions = portions;
	return spread;
}

static double size_of(double x)
{
	return x < 0 ? -x : x;
}

/* Nothing may fade into a floating-point underflow, which can trap. */
static double fade(double x, double keep)
{
	return size_of(x) > 1e-100 ? x * keep : 0;
}

/* Whether @difference is more than @deviations times the root of @variance. */
static bool stands_out(double difference, double deviations, double variance)
{
	return difference > 0 && difference * difference > deviations * deviations * variance;
}

static double total_mass(struct zen_spread *spread)
{
	double mass = 0;

	for_each_weight(s, spread)
		mass += s->mass;
	return mass;
}

static double rate_of(const struct zen_weight *s, double total)
{
	double rate = s->count / s->running, least = FLOOR * s->even * total;

	return rate > least ? rate : least;
}

static double surprise(const struct zen_weight *s, double total, double mass)
{
	return rate_of(s, total) - (mass > 0 ? s->mass / mass : s->even) * total;
}

/* Whether the latest samples are unlike those before, as when the work moves to another node. */
static bool has_changed(struct zen_spread *spread, double total)
{
	double mass = total_mass(spread);
	bool changed = false;

	for_each_weight(s, spread) {
		double off = surprise(s, total, mass);

		s->drift = fade(s->drift, KEEP_DRIFT) + off;
		changed |= spread->samples >= FEWEST_SAMPLES &&
			   size_of(off) > NO_CHANGE * s->even * total &&
			   stands_out(size_of(s->drift), CHANGED, s->scatter / spread->samples);
	}
	return changed;
}

static void add_sample(struct zen_spread *spread, double total)
{
	double mass = total_mass(spread);

	for_each_weight(s, spread) {
		double off = surprise(s, total, mass);

		s->scatter = fade(s->scatter, KEEP * KEEP) + off * off;
		s->mass = fade(s->mass, KEEP) + rate_of(s, total);
	}
	spread->samples = spread->samples * KEEP * KEEP + 1;
}

/* Sets the weights, and returns whether they are far from even. */
static bool weigh(struct zen_spread *spread)
{
	double mass = total_mass(spread);
	bool sure = false, matters = false;

	for_each_weight(s, spread) {
		double off = size_of(s->mass - s->even * mass);

		sure |= stands_out(off, SURE, s->scatter);
		matters |= stands_out(off - MATTERS * s->even * mass, SURE, s->scatter);
	}
	sure &= spread->samples >= FEWEST_SAMPLES && spread->merit >= 0;
	for_each_weight(s, spread)
		s->weight = sure ? s->mass / mass : s->even;
	return sure && matters;
}

static unsigned take_sample(struct zen_spread *spread, double total)
{
	unsigned causes = 0;

	if (has_changed(spread, total)) {
		causes = spread->uneven ? ZEN_UNEVEN : 0;
		spread->uneven = false;
		spread->samples = spread->merit = 0;
		for_each_weight(s, spread)
			s->mass = s->scatter = s->drift = 0;
	}
	add_sample(spread, total);
	if (weigh(spread) && !spread->uneven) {
		spread->uneven = true;
		causes = ZEN_UNEVEN;
		for (size_t i = 0; i < spread->portions; i++)
			causes |= zen_spread_trusts(spread, i) ? 0 : ZEN_LOPSIDED;
	}
	return causes;
}

/* Bursts that keep step with the turns look just like a steady load on some of the channels. */
bool zen_spread_is_lopsided(const struct zen_spread *spread, double slice_ns)
{
	double total = 0, count = 0;
	bool lopsided = false;

	for (size_t i = 0; i < spread->portions; i++) {
		if (spread->of[i].watched.running < LOPSIDED_TURNS * slice_ns)
			return false;
		total += spread->of[i].watched.count / spread->of[i].watched.running;
		count += spread->of[i].watched.count;
	}
	if (count < MATTERS * spread->short_count)
		return false;
	for (const struct zen_weight *s = spread->of; s < spread->of + spread->portions; s++)
		lopsided |= s->watched.count / s->watched.running < total * s->even / 4;
	return lopsided;
}

void zen_spread_watch_anew(struct zen_spread *spread)
{
	for_each_weight(s, spread)
		s->watched = (struct zen_slice){ 0 };
	spread->short_count = 0;
}

unsigned zen_spread_watch(struct zen_spread *spread, const struct zen_slice *slice, double slice_ns)
{
	bool lopsided;

	for_each_weight(s, spread) {
		s->watched.count += slice->count;
		s->watched.enabled += slice->enabled;
		s->watched.running += slice++->running;
	}
	if (spread->of->watched.enabled < WATCH_TURNS * slice_ns)
		return 0;
	lopsided = zen_spread_is_lopsided(spread, slice_ns);
	zen_spread_watch_anew(spread);
	return lopsided ? ZEN_LOPSIDED : 0;
}

/*
 * An even load that is periodic can favour one group's turns, and then looks uneven over any span.
 * But the portions that ran within one short interval saw much the same load, and tell which it is.
 */
static void compare(struct zen_spread *spread, const struct zen_slice *slice)
{
	double total = 0, even = 0, mass = 0, merit = 0;
	size_t ran = 0;

	for (size_t i = 0; i < spread->portions; i++) {
		if (slice[i].running >= COMPARABLE_NS) {
			total += slice[i].count / slice[i].running;
			even += spread->of[i].even;
			mass += spread->of[i].mass;
			ran++;
		}
	}
	if (ran < 2 || total <= 0 || mass <= 0)
		return;
	for (size_t i = 0; i < spread->portions; i++) {
		if (slice[i].running >= COMPARABLE_NS) {
			double rate = slice[i].count / slice[i].running;

			merit += size_of(rate - total * spread->of[i].even / even) -
				 size_of(rate - total * spread->of[i].mass / mass);
		}
	}
	spread->merit = fade(spread->merit, KEEP) + merit;
}

unsigned zen_spread_learn(struct zen_spread *spread, const struct zen_slice *slice, double slice_ns)
{
	unsigned causes = 0;
	bool whole = true;
	double total = 0;

	compare(spread, slice);
	for_each_weight(s, spread) {
		spread->short_count += slice->count;
		s->count += slice->count;
		s->running += slice++->running;
		whole &= s->running >= SAMPLE_TURNS * slice_ns;
	}
	if (!whole)
		return causes;

	for_each_weight(s, spread)
		total += s->count / s->running;
	if (total > 0)
		causes |= take_sample(spread, total);
	for_each_weight(s, spread)
		s->count = s->running = 0;
	return causes;
}
