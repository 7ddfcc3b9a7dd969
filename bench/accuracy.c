// SPDX-License-Identifier: BSD-3-Clause
/* The error of multiplexed events, and how well their bounds hold it, on the fake kernel. */
#include <math.h>
#include <sys/param.h>

#include "../tests/fake/score.h"
#include "../tests/lib/draw.h"
#include "bench.h"

#define DRAM "DRAM_BYTES:socket=0"
#define LINK "LINK_OUT_BYTES:socket=0"
#define SLICES 10000
#define SEEDS 100
#define BURSTS 400

/* The target is for 1 ms regions; 0 for none. */
static const struct load {
	const struct traffic_spread *spread;
	double target;
} loads[] = {
	{ &traffic_2_percent, 3 },   { &traffic_20_percent, 3 }, { &traffic_scattered, 3 },
	{ &traffic_first_node, 3 },  { &traffic_one_group, 5 },	 { &traffic_reads, 0 },
	{ &traffic_jittery, 0 },     { &traffic_moving, 0 },	 { &traffic_node_reads, 0 },
	{ &traffic_one_counter, 0 },
};

/* Regions from 2 s into a run on; but for the first. */
static const struct spacing {
	const char *name;
	uint64_t region_ms, gap_ms, from_s, until_s;
	int regions;
} spacings[] = {
	{ "1 ms, first second", 1, 0, 0, 1, 2000 },
	{ "1 ms, dense", 1, 0, 2, 12, 12000 },
	{ "1 ms, 20 ms apart", 1, 20, 2, 12, 2400 },
	{ "1 ms, 200 ms apart", 1, 200, 2, 12, 750 },
	{ "1 ms, 2 s apart", 1, 2000, 2, 12, 100 },
	{ "10 ms", 10, 0, 2, 12, 4000 },
	{ "100 ms", 100, 0, 2, 12, 750 },
	{ "1 s", 1000, 0, 2, 12, 100 },
};

static struct score score_at(const struct traffic_spread *spread, const struct spacing *s)
{
	return score_of(&(struct trial){ spread, s->region_ms * FAKE_MS, s->gap_ms * FAKE_MS,
					 s->from_s * FAKE_S, s->until_s * FAKE_S, s->regions });
}

/* Reads and resets, as PAPI_accum() does. */
static double sliced_error(const struct traffic_spread *spread)
{
	struct traffic traffic = { .spread = spread };
	double truth = 0, sum = 0;
	struct counted c;

	counted_boot(&c, spread->machine);
	counted_start(&c, spread->event, spread->beside);
	for (int i = 0; i < SLICES; i++) {
		long long values[2];

		truth += traffic_bursty(&traffic, 1 + draw(&traffic.seed, 200 * FAKE_US));
		zen_set_read(c.set, values);
		zen_set_reset(c.set);
		sum += (double)values[0];
	}
	counted_end(&c);
	return 100 * fabs(sum - truth) / truth;
}

static void measure_regions(void)
{
	double shortest[LENGTH(loads)] = { 0 }, outside = 0, widest = 0;

	printf("\nMean error / mean half-width of the bounds / regions within them, in %%, on modelled "
	       "counts\n\n| Load |");
	for (size_t s = 0; s < LENGTH(spacings); s++)
		printf(" %s |", spacings[s].name);
	printf(" Sum of %d slices |\n", SLICES);
	for (size_t i = 0; i < LENGTH(loads); i++) {
		printf("| %s |", loads[i].spread->name);
		for (const struct spacing *s = spacings; s < spacings + LENGTH(spacings); s++) {
			struct score score = score_at(loads[i].spread, s);

			printf(" %.2f / %.1f / %.1f |", score.error, score.width, score.coverage);
			outside = MAX(outside, 100 - score.coverage);
			if (s->from_s && s->region_ms == 1 && loads[i].target) {
				shortest[i] = MAX(shortest[i], score.error);
				widest = MAX(widest, score.width);
			}
		}
		printf(" %.2f |\n", sliced_error(loads[i].spread));
	}
	printf("\n1 ms regions after 2 s, at the worst spacing\n");
	for (size_t i = 0; i < LENGTH(loads); i++)
		if (loads[i].target)
			report(loads[i].spread->name, shortest[i], loads[i].target, "%");
	report("the widest of their bounds, each way", widest, 15, "%");
	report("regions outside their bounds, in the worst cell", outside, 5, "%");
	report("the sum of 10,000 slices, 2% from even", sliced_error(loads[0].spread), 1, "%");
}

/* Each of the 255 ways to populate Rome's channels. */
static void measure_populations(const char *name, const struct traffic_spread *spread)
{
	static const struct spacing spacing = { "", 1, 20, 2, 3, 1 };
	double worst = 0;

	for (unsigned populated = 1; populated < 256; populated++) {
		struct traffic_spread some = traffic_populated(spread, populated);

		worst = fmax(worst, score_at(&some, &spacing).error);
	}
	report(name, worst, 5, "%");
}

/* Bursts of one event, with idle spells between them. */
static const struct bursts {
	const char *name, *machine, *event, *beside;
	enum fake_kind kind;
	uint64_t config;
	int bytes;  /* in each event */
	int others; /* each with one counter */
	uint64_t busy_us, idle_us, more_idle_us;
} cases[] = {
	{ "a link beside DRAM_BYTES, 3 ms after 100 to 164", "rome", LINK, DRAM, FAKE_DF,
	  0x7000002c7, 32, 0, 3000, 100000, 62000 },
	{ "the same, 3 ms after 10 to 30", "rome", LINK, DRAM, FAKE_DF, 0x7000002c7, 32, 0, 3000,
	  10000, 20000 },
	{ "the same, 0.5 ms after 1 to 9", "rome", LINK, DRAM, FAKE_DF, 0x7000002c7, 32, 0, 500,
	  1000, 8000 },
	{ "12 users of a controller, 20 ms after 100 to 164", "genoa-4-channels", DRAM ":channel=0",
	  NULL, FAKE_UMC, 0xa, 64, 11, 20000, 100000, 62000 },
	{ "the same, 20 ms after 10 to 60", "genoa-4-channels", DRAM ":channel=0", NULL, FAKE_UMC,
	  0xa, 64, 11, 20000, 10000, 50000 },
	{ "one DRAM channel of eight, 3 ms after 10 to 30", "rome", DRAM, NULL, FAKE_DF, 0x3807, 64,
	  0, 3000, 10000, 20000 },
};

/* The last value of a run that is read around each burst, over the truth. */
static double total_of(struct counted *counted, const struct bursts *c, uint64_t seed)
{
	counted_start(counted, c->event, c->beside);
	for (int i = 0; i < BURSTS; i++) {
		fake_advance((c->idle_us + draw(&seed, c->more_idle_us)) * FAKE_US);
		counted_read(counted);
		fake_flow(c->kind, 0, c->config, 0.1);
		fake_advance(c->busy_us * FAKE_US);
		fake_flow(c->kind, 0, c->config, 0);
		counted_read(counted);
	}
	return (double)counted_read(counted).count /
	       (BURSTS * 0.1 * c->bytes * (double)(c->busy_us * FAKE_US));
}

static void measure_bias(void)
{
	double worst = 0;

	printf("\nThe total of %d bursts when read around each, against the truth, over %d "
	       "seeds\n\n",
	       BURSTS, SEEDS);
	for (const struct bursts *c = cases; c < cases + LENGTH(cases); c++) {
		double sum = 0, bias;
		struct counted counted;

		counted_boot(&counted, c->machine);
		for (int i = 0; i < c->others; i++)
			fake_compete(c->kind, 0, 1);
		for (uint64_t seed = 0; seed < SEEDS; seed++)
			sum += total_of(&counted, c, seed << 32);
		counted_end(&counted);
		bias = 100 * (sum / SEEDS - 1);
		printf("| %s | %+.2f%% |\n", c->name, bias);
		worst = fabs(bias) > worst ? fabs(bias) : worst;
	}
	putchar('\n');
	report("worst bias from reading around bursts", worst, 3, "%");
}

int main(void)
{
	measure_regions();
	measure_populations("any populated channels of Rome's", &traffic_even);
	measure_populations("the same, reads beside writes", &traffic_reads);
	measure_bias();
	return 0;
}
