/* SPDX-License-Identifier: BSD-3-Clause */
/* Seeded DRAM traffic on fabric 0 of the fake kernel, for tests and benchmarks of estimates. */
#ifndef FAKE_TRAFFIC_H
#define FAKE_TRAFFIC_H

#include "kernel.h"

#define TRAFFIC_CHANNELS 12

/* Where it goes, and the event that counts it. */
struct traffic_spread {
	const char *name, *machine;
	const char *event, *beside; /* the second, if any, shares the counters with the first */
	uint64_t first_event, umask;
	double share[TRAFFIC_CHANNELS];	    /* each channel's traffic, as a multiple of the load */
	double jitter;			    /* by which each share strays, at most, in each burst */
	const struct traffic_spread *other; /* that bursts have in every second half second */
};

/* Rome's. Each is the worst case of its kind: the busier channels are all in one group. */
extern const struct traffic_spread traffic_even, traffic_2_percent, traffic_20_percent,
	traffic_one_group;

/* Rome's too: channels up to 20% from even in no order; and even ones that stray by up to 20%. */
extern const struct traffic_spread traffic_scattered, traffic_jittery;

/* Reads beside writes on Rome: 20% from even, and on one NUMA node. And one channel beside reads.
 */
extern const struct traffic_spread traffic_reads, traffic_node_reads, traffic_one_counter;

/* Genoa's in NPS4, with the first NUMA node busy, or the second, or each alternately; the rest at
 * 1%.
 */
extern const struct traffic_spread traffic_first_node, traffic_second_node, traffic_moving;

/* @spread with equal traffic on each channel in the mask @populated, and none on the rest. */
struct traffic_spread traffic_populated(const struct traffic_spread *spread, unsigned populated);

struct traffic {
	const struct traffic_spread *spread;
	uint64_t seed;
	uint64_t left_ns; /* of this burst or lull */
	bool burst;
	uint64_t jitter_seed, elapsed_ns;
};

/* Each runs for @ns, and returns the bytes that really moved. This one at a steady load. */
double traffic_steady(const struct traffic_spread *spread, double per_ns, uint64_t ns);

/* Bursts near a channel's peak and lulls at a tenth of that, each lasting 2 ms on average. */
double traffic_bursty(struct traffic *traffic, uint64_t ns);

#endif
