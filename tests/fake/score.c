// SPDX-License-Identifier: BSD-3-Clause
#include "score.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

#include "../lib/draw.h"
#include "counting/access.h"
#include "counting/process.h"

void counted_boot(struct counted *c, const char *machine)
{
	struct zen_error error;

	fake_boot(machine);
	*c = (struct counted){ 0 };
	if (zen_machine_open(&c->machine, getenv("PAPI_AMD_UNCORE_ROOT"), &error))
		errx(1, "%s", error.text);
	zen_access_survey(c->machine);
}

void counted_start(struct counted *c, const char *event, const char *beside)
{
	const struct zen_request *requests[] = { &c->requests[0], &c->requests[1] };
	const char *names[] = { event, beside };
	size_t nr = beside ? 2 : 1;
	struct zen_error error;

	zen_set_delete(c->set);
	for (size_t i = 0; i < nr; i++)
		if (zen_request_parse(&c->requests[i], c->machine, ZEN_AMD_DF, names[i], &error))
			errx(1, "%s: %s", names[i], error.text);
	c->set = zen_set_new(c->machine, requests, nr);
	if (!c->set)
		errx(1, "out of memory");
	if (zen_set_start(c->set, -1, &error))
		errx(1, "%s", error.text);
}

void counted_end(struct counted *c)
{
	zen_set_delete(c->set);
	zen_process_close();
	zen_machine_close(c->machine);
}

struct zen_value counted_read(struct counted *c)
{
	struct zen_value values[2];

	zen_set_read_values(c->set, values);
	return values[0];
}

/* The fake kernel's counters hold whole lines, and its truth does not. */
#define ROUNDING (64.0 * TRAFFIC_CHANNELS)

static void add_region(struct score *sum, struct counted *c, struct traffic *traffic, uint64_t ns)
{
	struct zen_value before = counted_read(c), after;
	double truth = traffic_bursty(traffic, ns), low, high;

	after = counted_read(c);
	low = (double)(after.low - before.low);
	high = (double)(after.high - before.high);
	sum->error += fabs((double)(after.count - before.count) - truth) / truth;
	sum->coverage += low <= truth + ROUNDING && truth - ROUNDING <= high;
	sum->width += (high - low) / 2 / truth;
}

struct score score_of(const struct trial *t)
{
	struct score sum = { 0 };
	struct counted c;
	int regions = 0;

	counted_boot(&c, t->spread->machine);
	for (uint64_t run = 0; regions < t->regions; run++) {
		struct traffic traffic = { .spread = t->spread, .seed = run << 32 };
		struct score early = { 0 };

		counted_start(&c, t->spread->event, t->spread->beside);
		for (uint64_t ns = 0; ns < t->until_ns; ns += t->region_ns) {
			uint64_t gap_ns = t->gap_ns + draw(&traffic.seed, 2 * FAKE_SLICE);

			/* Every second run is not even read before its regions count. */
			if (run % 2 && ns + gap_ns < t->from_ns)
				gap_ns += t->from_ns;
			traffic_bursty(&traffic, gap_ns);
			ns += gap_ns;
			add_region(ns < t->from_ns ? &early : &sum, &c, &traffic, t->region_ns);
			regions += ns >= t->from_ns;
		}
	}
	counted_end(&c);
	return (struct score){ 100 * sum.error / regions, 100 * sum.coverage / regions,
			       100 * sum.width / regions };
}
