// SPDX-License-Identifier: BSD-3-Clause
/*
 * The error of Rome's DRAM_BYTES, whose eight channels take turns on four counters, on the fake
 * kernel. The same run gives the sum of the eight channel events, which is what scaling each group
 * alone gives.
 */
#include <math.h>
#include <string.h>

#include "../tests/fake/kernel.h"
#include "../tests/lib/draw.h"
#include "bench.h"

#define CHANNELS 8
#define SLICES 10000

static const struct spread {
	const char *name;
	double share[CHANNELS];
} spreads[] = {
	/* Each is the worst case of its kind: the busier channels are all in one group. */
	{ "within 2% of even", { 1.02, 0.98, 1.02, 0.98, 1.02, 0.98, 1.02, 0.98 } },
	{ "20% from even", { 1.2, 0.8, 1.2, 0.8, 1.2, 0.8, 1.2, 0.8 } },
	{ "only 0, 2, 4 and 6", { 2, 0, 2, 0, 2, 0, 2, 0 } },
};

/* Bursts near a channel's peak and lulls at a tenth of that, each lasting 2 ms on average. */
static struct {
	const struct spread *spread;
	uint64_t seed, left_ns;
	double per_ns;
	bool burst;
} load;

static void change_phase(void)
{
	load.burst = !load.burst;
	load.per_ns = load.burst ? 0.3 : 0.03;
	load.left_ns =
		1 + (uint64_t)(-log((double)(1 + draw(&load.seed, 1 << 20)) / (1 << 20)) * 2e6);
	for (uint64_t n = 0; n < CHANNELS; n++)
		fake_flow(FAKE_DF, 0, fabric_config(0x07 + 0x40 * n, 0x38),
			  load.per_ns * load.spread->share[n]);
}

/* Returns the bytes that really moved. */
static double run_for(uint64_t ns)
{
	double bytes = 0;

	while (ns) {
		uint64_t step;

		if (!load.left_ns)
			change_phase();
		step = ns < load.left_ns ? ns : load.left_ns;
		fake_advance(step);
		bytes += 64 * CHANNELS * load.per_ns * (double)step;
		load.left_ns -= step;
		ns -= step;
	}
	return bytes;
}

static void begin(int set, const struct spread *spread)
{
	memset(&load, 0, sizeof(load));
	load.spread = spread;
	must(PAPI_start(set));
	run_for(4 * FAKE_TURN);
	must(PAPI_reset(set));
}

/* Reads and resets: DRAM_BYTES, and the sum of the channel events. */
static void take(int set, double bytes[2])
{
	long long value[1 + CHANNELS] = { 0 };

	must(PAPI_accum(set, value));
	bytes[0] = (double)value[0];
	bytes[1] = 0;
	for (int n = 1; n <= CHANNELS; n++)
		bytes[1] += 64 * (double)value[n];
}

/* The mean of the absolute error in percent, over regions that fall anywhere in the rotation. */
static void mean_error(int set, const struct spread *spread, uint64_t region_ns, double error[2])
{
	int regions = region_ns < 100 * FAKE_MS ? 2000 : 200;

	begin(set, spread);
	error[0] = error[1] = 0;
	for (int i = 0; i < regions; i++) {
		double bytes[2], truth;

		run_for(draw(&load.seed, 2 * FAKE_TURN));
		take(set, bytes);
		truth = run_for(region_ns);
		take(set, bytes);
		for (int way = 0; way < 2; way++)
			error[way] += 100 * fabs(bytes[way] - truth) / truth / regions;
	}
	must(PAPI_stop(set, NULL));
}

static double sliced_error(int set, const struct spread *spread)
{
	double truth = 0, sum = 0, bytes[2];

	begin(set, spread);
	for (int i = 0; i < SLICES; i++) {
		truth += run_for(1 + draw(&load.seed, 200 * FAKE_US));
		take(set, bytes);
		sum += bytes[0];
	}
	must(PAPI_stop(set, NULL));
	return 100 * fabs(sum - truth) / truth;
}

int main(void)
{
	static const uint64_t region_ms[] = { 1, 3, 10, 30, 70, 100, 300, 1000 };
	double worst = 0;
	int set = PAPI_NULL;

	fake_boot("rome");
	must(PAPI_library_init(PAPI_VER_CURRENT));
	must(PAPI_create_eventset(&set));
	must(PAPI_add_named_event(set, "amd_df:::DRAM_BYTES:socket=0"));
	for (int n = 0; n < CHANNELS; n++) {
		char name[64];

		snprintf(name, sizeof(name), "amd_df:::dram_channel_data_controller_%d:socket=0",
			 n);
		must(PAPI_add_named_event(set, name));
	}

	printf("\nMean error in %%, on modelled counts: DRAM_BYTES (each group scaled alone)\n\n| "
	       "Region |");
	for (size_t s = 0; s < LENGTH(spreads); s++)
		printf(" %s |", spreads[s].name);
	for (size_t r = 0; r < LENGTH(region_ms); r++) {
		printf("\n| %d ms |", (int)region_ms[r]);
		for (size_t s = 0; s < LENGTH(spreads); s++) {
			double error[2];

			mean_error(set, &spreads[s], region_ms[r] * FAKE_MS, error);
			printf(" %.2f (%.2f) |", error[0], error[1]);
			if (s == 0 && error[0] > worst)
				worst = error[0];
		}
	}
	printf("\n| sum of %d slices |", SLICES);
	for (size_t s = 0; s < LENGTH(spreads); s++)
		printf(" %.2f |", sliced_error(set, &spreads[s]));
	printf("\n\n");
	report("worst mean error, within 2% of even", worst, 2, "%");
	report("the sum of 10,000 slices, within 2% of even", sliced_error(set, spreads), 1, "%");
	return 0;
}
