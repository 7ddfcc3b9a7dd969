/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * How a pool's traffic is spread over its portions, which take turns on the counters. It is taken
 * to be even until the run shows otherwise. docs/accuracy.md gives the method.
 */
#ifndef ZEN_COUNTING_SPREAD_H
#define ZEN_COUNTING_SPREAD_H

#include <stdbool.h>
#include <stddef.h>

/* What one portion of a pool measured in some span of time. */
struct zen_slice {
	double count, enabled, running;
};

struct zen_weight {
	double even;		  /* its fraction of the pool's channels */
	double weight;		  /* its fraction of the traffic, as we believe */
	double count, running;	  /* towards the next sample */
	struct zen_slice watched; /* in the latest long intervals */

	/* Over the samples, each fading with age. */
	double mass;	/* the sum of its rates */
	double scatter; /* of the squares by which they differed from what we expected */
	double drift;	/* of the latest few such differences */
};

struct zen_spread {
	double samples; /* fading as the scatter does */
	double merit; /* by how much the means have foretold single intervals better than "even" */
	double short_count; /* in the short intervals among those that are being watched */
	bool uneven;	    /* beyond doubt, and by enough to matter */
	size_t portions;
	struct zen_weight of[]; /* each portion */
};

/* Makes one of @portions; the caller sets each one's even and weight. NULL if memory is short. */
struct zen_spread *zen_spread_new(size_t portions);

/*
 * Learns from a short interval's slices; long ones need no weights, and their traffic may lie
 * elsewhere. Returns ZEN_UNEVEN if the weights in use turn out to have been wrong, and ZEN_LOPSIDED
 * too if some portion sees almost nothing.
 */
unsigned zen_spread_learn(struct zen_spread *spread, const struct zen_slice *slice,
			  double slice_ns);

/* Notes a long interval's slices. Once a second or so, returns ZEN_LOPSIDED if that is so. */
unsigned zen_spread_watch(struct zen_spread *spread, const struct zen_slice *slice,
			  double slice_ns);

/* Forgets what has been noted. */
void zen_spread_watch_anew(struct zen_spread *spread);

/* Whether what has been noted is lopsided, and enough to tell and to matter. */
bool zen_spread_is_lopsided(const struct zen_spread *spread, double slice_ns);

/* Whether portion @index has enough of the traffic to stand in for the rest. */
static inline bool zen_spread_trusts(const struct zen_spread *spread, size_t index)
{
	return spread->of[index].weight >= spread->of[index].even / 4;
}

#endif
