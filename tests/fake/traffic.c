// SPDX-License-Identifier: BSD-3-Clause
#include "traffic.h"

#include <math.h>

#include "../lib/draw.h"

#define DRAM "DRAM_BYTES:socket=0"
#define ROME .machine = "rome", .event = DRAM, .first_event = 0x07, .umask = 0x38
#define ROME_READS                                              \
	.machine = "rome", .event = "DRAM_READ_BYTES:socket=0", \
	.beside = "DRAM_WRITE_BYTES:socket=0", .first_event = 0x07, .umask = 0x30
#define GENOA .machine = "genoa-nps4", .event = DRAM, .first_event = 0x1f, .umask = 0xffe
#define BY_GROUP(a, b) a, b, b, a, b, a, a, b
#define BUSY 1, 1, 1
#define QUIET 0.01, 0.01, 0.01

const struct traffic_spread traffic_even = { "Rome, even", ROME, .share = { BY_GROUP(1, 1) } };
const struct traffic_spread traffic_2_percent = { "Rome, 2% from even", ROME,
						  .share = { BY_GROUP(1.02, 0.98) } };
const struct traffic_spread traffic_20_percent = { "Rome, 20% from even", ROME,
						   .share = { BY_GROUP(1.2, 0.8) } };
const struct traffic_spread traffic_one_group = { "Rome, only channels 0, 3, 5 and 6", ROME,
						  .share = { BY_GROUP(2, 0) } };
const struct traffic_spread traffic_scattered = {
	"Rome, scattered by up to 20%", ROME, .share = { 1.2, 0.8, 1.1, 0.95, 0.85, 1.15, 1, 0.95 }
};
const struct traffic_spread traffic_jittery = { "Rome, each burst up to 20% from even", ROME,
						.share = { BY_GROUP(1, 1) }, .jitter = 0.2 };
const struct traffic_spread traffic_reads = {
	.name = "Rome, reads beside writes, 20% from even",
	ROME_READS,
	.share = { 1.2, 1.2, 0.8, 0.8, 1.2, 0.8, 0.8, 1.2 },
};
const struct traffic_spread traffic_node_reads = {
	.name = "Rome NPS4, reads beside writes, one NUMA node busy",
	ROME_READS,
	.share = { 1, 1, QUIET, QUIET },
};
const struct traffic_spread traffic_one_counter = {
	.name = "Rome, one counter, measured 33%",
	.machine = "rome",
	.event = DRAM ":channel=0",
	.beside = "DRAM_READ_BYTES:socket=0",
	.first_event = 0x07,
	.umask = 0x38,
	.share = { 1 },
};
const struct traffic_spread traffic_first_node = { "Genoa NPS4, one NUMA node busy", GENOA,
						   .share = { BUSY, QUIET, QUIET, QUIET } };
const struct traffic_spread traffic_second_node = { "Genoa NPS4, the next one busy", GENOA,
						    .share = { QUIET, BUSY, QUIET, QUIET } };
const struct traffic_spread traffic_moving = { "Genoa NPS4, the busy node changes each 0.5 s",
					       GENOA, .share = { BUSY, QUIET, QUIET, QUIET },
					       .other = &traffic_second_node };

struct traffic_spread traffic_populated(const struct traffic_spread *spread, unsigned populated)
{
	struct traffic_spread some = *spread;

	for (unsigned n = 0; n < TRAFFIC_CHANNELS; n++)
		some.share[n] = populated >> n & 1;
	return some;
}

static double flow(const struct traffic_spread *spread, double per_ns, uint64_t ns, uint64_t seed)
{
	double bytes = 0, rates[TRAFFIC_CHANNELS];
	uint64_t configs[TRAFFIC_CHANNELS];

	for (uint64_t n = 0; n < TRAFFIC_CHANNELS; n++) {
		double stray = spread->jitter * ((double)draw(&seed, 2001) / 1000 - 1);

		configs[n] = fabric_config(spread->first_event + 0x40 * n, spread->umask);
		rates[n] = per_ns * spread->share[n] * (1 + stray);
		bytes += 64 * rates[n] * (double)ns;
	}
	fake_flows(FAKE_DF, 0, configs, rates, TRAFFIC_CHANNELS);
	fake_advance(ns);
	return bytes;
}

double traffic_steady(const struct traffic_spread *spread, double per_ns, uint64_t ns)
{
	return flow(spread, per_ns, ns, 0);
}

double traffic_bursty(struct traffic *traffic, uint64_t ns)
{
	double bytes = 0;

	while (ns) {
		const struct traffic_spread *spread = traffic->spread;
		uint64_t step;

		if (!traffic->left_ns) {
			double chance = (double)(1 + draw(&traffic->seed, 1 << 20)) / (1 << 20);

			traffic->burst = !traffic->burst;
			traffic->jitter_seed = traffic->left_ns =
				1 + (uint64_t)(-log(chance) * 2e6);
		}
		step = ns < traffic->left_ns ? ns : traffic->left_ns;
		if (spread->other && traffic->elapsed_ns / (FAKE_S / 2) % 2)
			spread = spread->other;
		traffic->elapsed_ns += step;
		bytes += flow(spread, traffic->burst ? 0.3 : 0.03, step, traffic->jitter_seed);
		traffic->left_ns -= step;
		ns -= step;
	}
	return bytes;
}
