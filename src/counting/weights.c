// SPDX-License-Identifier: BSD-3-Clause
/*
 * The channels of one part are counted together, so their proportions are known at once. Parts are
 * counted at different times, so their rates also differ by chance. We expect the busy channels of
 * all parts to be equally busy, and believe measured weights as far as they beat their own noise.
 */
#include "counting/weights.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "counting/cause.h"

#define MEMORY_SLICES 8192.0
#define STRAY_SLICES 2.0 /* of usual traffic, that does not fit, before the weights are dropped */
#define FEWEST 16	 /* samples, or time slices, that tell anything */
#define SURE 3.5	 /* standard errors, for a difference to be believed */
#define COVER 3.0	 /* standard errors in a bound */
#define MATTERS 0.05	 /* of an even weight */

#define for_each_part(p, w) \
	for (__typeof__(&(w)->parts[0]) p = (w)->parts; (p) < (w)->parts + (w)->nr_parts; (p)++)

/* Of a part, or of all the weights. */
#define for_each_slot(s, of) \
	for (struct zen_slot *s = (of)->slots; (s) < (of)->slots + (of)->nr_slots; (s)++)

double zen_root(double x)
{
	uint64_t bits;
	double root;

	if (x <= 0)
		return 0;
	memcpy(&bits, &x, sizeof(bits));
	bits = bits / 2 + (UINT64_C(1023) << 51); /* halves the exponent */
	memcpy(&root, &bits, sizeof(root));
	root = (root + x / root) / 2;
	return (root + x / root) / 2;
}

/* Nothing may fade into a floating-point underflow, which can trap. */
static double fade(double x, double keep)
{
	return x > 1e-30 ? x * keep : 0;
}

static double mass_of(const struct zen_weight *part)
{
	double mass = 0;

	for_each_slot(s, part)
		mass += s->mass;
	return mass;
}

static double total_mass(const struct zen_weights *w)
{
	double mass = 0;

	for_each_slot(s, w)
		mass += s->mass * s->portion;
	return mass;
}

/* A part's share of a squared distance between two sets of weights. */
static double distance(const struct zen_weight *part, double a, double b)
{
	return (a - b) * (a - b) / part->even;
}

/* Whether such a distance is beyond its @noise. Any number of parts has about the same tail. */
static bool stands_out(const struct zen_weights *w, double apart, double noise)
{
	double freedom = (double)w->nr_parts - 1;

	return apart * freedom > SURE * (SURE + freedom - 1) * noise;
}

/*
 * Sets the expected weights. High powers of the channels' masses give the level of a part's busy
 * channels, whatever its quiet ones carry. Returns the squared error to expect of these weights,
 * by how much the busy channels differ among themselves.
 */
static double expect(struct zen_weights *w)
{
	double total = 0, variance = 0;

	for_each_part(p, w) {
		double mass = mass_of(p), squares = 0, cubes = 0, fourths = 0;

		for_each_slot(s, p) {
			double x = mass > 0 ? s->mass / mass : 0;

			squares += x * x;
			cubes += x * x * x;
			fourths += x * x * x * x;
		}
		p->expected = 0;
		for_each_slot(s, p) {
			double busy = mass > 0 ? s->mass / mass * cubes / fourths
					       : !(w->idle >> s->channel & 1);

			p->expected += busy;
			total += busy * s->portion;
		}
		if (mass > 0)
			variance += (fourths * squares / (cubes * cubes) - 1) / p->expected;
	}
	for_each_part(p, w)
		p->expected /= total;
	return MAX(variance / (double)w->nr_parts, 0);
}

struct zen_weights *zen_weights_new(size_t nr_parts, const unsigned *sizes,
				    const unsigned *channels, uint32_t idle)
{
	unsigned copies[ZEN_MAX_CHANNELS] = { 0 };
	size_t nr_slots = 0, nr_channels = 0;
	struct zen_weights *w;
	struct zen_slot *slot;

	for (size_t i = 0; i < nr_parts; i++)
		nr_slots += sizes[i];
	for (size_t i = 0; i < nr_slots; i++)
		nr_channels += !copies[channels[i]]++;
	w = calloc(1, sizeof(*w) + nr_parts * sizeof(w->parts[0]) + nr_slots * sizeof(*slot));
	if (!w)
		return NULL;
	slot = (struct zen_slot *)(w->parts + nr_parts);
	*w = (struct zen_weights){ .idle = idle,
				   .seen = idle ? ~idle : 0,
				   .error = 1,
				   .nr_channels = nr_channels,
				   .nr_slots = nr_slots,
				   .nr_parts = nr_parts,
				   .slots = slot };
	for_each_slot(s, w) {
		s->channel = *channels++;
		s->portion = 1.0 / copies[s->channel];
	}
	for_each_part(p, w) {
		*p = (struct zen_weight){ .slots = slot, .nr_slots = *sizes++, .used = -1 };
		p->even = (double)p->nr_slots / (double)nr_channels;
		slot += p->nr_slots;
	}
	expect(w);
	for_each_part(p, w)
		p->weight = p->measured = p->expected;
	return w;
}

/* One long sample can be the luck of a single burst, unless it is very long. */
bool zen_weights_are_known(const struct zen_weights *w)
{
	return w->samples >= FEWEST || w->slices >= ZEN_WINDOW_SLICES;
}

static double rate_of(const struct zen_weight *part)
{
	double count = 0;

	for_each_slot(s, part)
		count += s->count;
	return count / part->running;
}

/*
 * Whether the traffic has moved, as to another NUMA node. Intervals that do not fit show that at
 * once. Between parts, only the recent samples can, by being unlike all of them.
 */
static bool has_moved(const struct zen_weights *w)
{
	double mass = total_mass(w), recent = 0, measured = 0, apart = 0;

	if (w->stray > STRAY_SLICES * mass / MIN(w->slices, MEMORY_SLICES))
		return true;
	for_each_part(p, w) {
		recent += p->recent;
		measured += p->measured; /* more than 1 if channels are repeated */
	}
	for_each_part(p, w)
		apart += distance(p, p->recent / recent * measured, p->measured);
	/* A fading mean has the variance of a plain one that is twice as long. */
	return apart > MATTERS * MATTERS &&
	       stands_out(w, apart, w->scatter * measured / (2 * mass * recent));
}

/*
 * An even load that is periodic can favour one group's time slices, and then looks uneven over any
 * long span. But the parts of a short sample saw much the same load, and tell which it is.
 */
static void vote(struct zen_weights *w, double total)
{
	double to_expected = 0, to_measured = 0;

	for_each_part(p, w) {
		to_expected += distance(p, rate_of(p) / total, p->expected);
		to_measured += distance(p, rate_of(p) / total, p->measured);
	}
	w->votes += (FEWEST * to_measured < to_expected) - (FEWEST * to_expected < to_measured);
	w->votes = MAX(MIN(w->votes, FEWEST), -FEWEST);
}

static void forget(struct zen_weights *w)
{
	w->samples = w->slices = w->scatter = w->stray = 0;
	w->votes = 0;
	for_each_slot(s, w)
		s->mass = 0;
}

/*
 * Adds a sample of some time @slices, in which the channels' rates came to @total. The scatter can
 * show nothing of a sample that is most of the mass, so that one is taken to be as noisy as a load
 * that is on or off in each time slice.
 */
static void add_sample(struct zen_weights *w, double total, double slices)
{
	double keep = MEMORY_SLICES / (MEMORY_SLICES + slices), own = total * slices, error, mass;

	for_each_part(p, w)
		for_each_slot(s, p)
			s->mass = fade(s->mass, keep) + s->count / p->running * slices;
	mass = total_mass(w);
	error = own / mass / slices;
	for_each_part(p, w) {
		p->measured = mass_of(p) / mass;
		error += distance(p, rate_of(p) / total, p->measured);
	}
	w->scatter = fade(w->scatter, keep * keep) + own * own * error;
	w->samples++;
	w->slices += slices;
}

/*
 * Chooses weights between the expected and the measured. A part that is quiet throughout looks as
 * if all its channels were busy. Even weights then fit better, and they bias no sum.
 */
static void weigh(struct zen_weights *w)
{
	double mass = total_mass(w), noise = w->scatter / (mass * mass), prior = expect(w);
	double apart = 0, from_even = 0, belief = prior / (prior + noise);

	for_each_part(p, w) {
		apart += distance(p, p->measured, p->expected);
		from_even += distance(p, p->measured, p->even);
	}
	if (apart > from_even + noise) {
		apart = from_even;
		for_each_part(p, w)
			p->expected = p->even;
	}
	if (stands_out(w, apart, noise))
		belief = 1;
	if (!zen_weights_are_known(w) || w->votes < -1)
		belief = 0;
	for_each_part(p, w)
		p->weight = MIN(p->expected + belief * (p->measured - p->expected), 1);
	w->error = MIN((1 - belief) * zen_root(apart) + COVER * zen_root(noise), 1);
}

static void take_sample(struct zen_weights *w, double slice_ns, bool is_short)
{
	double total = 0, slices = 0;

	for_each_part(p, w) {
		slices += p->running / slice_ns;
		for_each_slot(s, p)
			total += s->count / p->running * s->portion;
	}
	if (total <= 0)
		return;
	slices = MAX(slices, 1);
	for_each_part(p, w)
		p->recent = fade(p->recent, ZEN_WINDOW_SLICES / (ZEN_WINDOW_SLICES + slices)) +
			    rate_of(p) * slices;
	if (w->samples > 0 && has_moved(w)) {
		forget(w);
		for_each_part(p, w) {
			p->used = is_short ? p->used : -1;
			p->recent = rate_of(p) * slices;
		}
	} else if (is_short) {
		vote(w, total);
	}
	add_sample(w, total, slices);
	weigh(w);
}

/* The old masses are scaled to the old weights, or chance between parts would pass for a fact. */
void zen_weights_continue(struct zen_weights *w, struct zen_weights *old)
{
	if (old->samples <= 0)
		return;
	weigh(old); /* its idle channels are known by now */
	for_each_part(p, old) {
		double scale = p->measured > 0 ? p->weight / p->measured : 0;

		for_each_slot(from, p)
			for_each_slot(s, w)
				if (s->channel == from->channel)
					s->mass += from->mass * from->portion * scale;
	}
	w->samples = old->samples;
	w->slices = old->slices;
	w->scatter = old->scatter;
	for_each_part(p, w) {
		p->measured = mass_of(p) / total_mass(w);
		p->recent = mass_of(p) * ZEN_WINDOW_SLICES / (ZEN_WINDOW_SLICES + w->slices);
	}
	weigh(w);
}

/* Whether the weights show the estimates so far to be off. */
static unsigned judge(struct zen_weights *w)
{
	unsigned causes = 0;

	for_each_part(p, w) {
		if (p->used >= 0 && __builtin_fabs(p->weight - p->used) > MATTERS * p->even)
			causes |= ZEN_UNEVEN;
		if (!zen_weight_suffices(p, p->weight))
			causes |= ZEN_LOPSIDED;
		p->used = -1;
	}
	return causes;
}

/* A sample is each part's latest rate, so that all are as near in time as can be. */
unsigned zen_weights_learn(struct zen_weights *w, const struct zen_counts *counts, double slice_ns,
			   bool is_short)
{
	bool whole = true, fits = zen_weights_misfit(w, counts) <= ZEN_MOST_MISFIT;
	double count = 0;

	for_each_part(p, w) {
		const struct zen_counts *c = &counts[p - w->parts];
		const double *value = c->values;
		double keep = c->running < ZEN_ROUGH_NS;

		p->running = p->running * keep + c->running;
		count += c->count;
		whole &= p->running >= ZEN_ROUGH_NS;
		for_each_slot(s, p) {
			w->seen |= (uint32_t)(*value > 0) << s->channel;
			s->count = s->count * keep + *value++;
		}
	}
	if (count > 0)
		w->stray = fits ? 0 : w->stray + count * (double)w->nr_parts / slice_ns;
	if (w->seen)
		w->watched += counts->enabled / slice_ns;
	if (!whole)
		return 0;
	take_sample(w, slice_ns, is_short);
	for_each_part(p, w)
		p->running = 0;
	for_each_slot(s, w)
		s->count = 0;
	return zen_weights_are_known(w) && fits ? judge(w) : 0;
}

double zen_weights_misfit(const struct zen_weights *w, const struct zen_counts *counts)
{
	double count = 0, apart = 0;

	for_each_part(p, w) {
		const struct zen_counts *c = counts++;
		const double *value = c->values;
		double mass = c->count > 0 && zen_weight_suffices(p, p->weight) ? mass_of(p) : 0;

		if (mass <= 0)
			continue;
		count += c->count;
		for_each_slot(s, p)
			apart += __builtin_fabs(*value++ - c->count / mass * s->mass);
	}
	return count > 0 ? apart / count : 0;
}

void zen_weights_note_use(struct zen_weights *w, bool as_even)
{
	for_each_part(p, w)
		if (p->used < 0)
			p->used = as_even ? p->even : p->weight;
}

bool zen_weights_are_lopsided(const struct zen_weights *w)
{
	for_each_part(p, w)
		if (w->slices >= FEWEST && w->votes >= -1 && !zen_weight_suffices(p, p->measured))
			return true;
	return false;
}

uint32_t zen_weights_idle(const struct zen_weights *w)
{
	if (w->watched < ZEN_WINDOW_SLICES || !zen_weights_are_known(w))
		return w->idle;
	return ~w->seen & (UINT32_MAX >> (ZEN_MAX_CHANNELS - w->nr_channels));
}
