// SPDX-License-Identifier: BSD-3-Clause
#include "probe/dram_check.h"

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"
#include "events/via.h"
#include "job/meter.h"
#include "util/terminal.h"

/* Each is many time slices long, so that multiplexed groups are all measured in it. */
#define TRAFFIC_NS (250 * NS_PER_MS)
#define IDLE_NS (125 * NS_PER_MS)

/* The warnings that say nothing of the source. The others follow from sweeping one NUMA node. */
#define HINDRANCES (ZEN_LOW_SHARE | ZEN_STARVED | ZEN_FROZEN | ZEN_SATURATED | ZEN_BACKWARDS)

/* Checks that are counted together, as the rows of one meter. */
struct batch {
	struct dram_check *check;
	size_t count;
	struct meter *meter;
	struct count idle[ZEN_MAX_COUNTERS], busy[ZEN_MAX_COUNTERS];
};

/* Ends an interval, and gives what each check counted in it. */
static void take(struct batch *b, struct count *counts)
{
	meter_read(b->meter);
	for (size_t i = 0; i < b->count; i++) {
		struct dram_check *check = &b->check[i];

		counts[i] = *meter_count(b->meter->interval, i);
		check->share = MIN(check->share, count_share(&counts[i]));
		if (counts[i].missing)
			zen_error_set(&check->fault, ZEN_EBUSY, "%s", counts[i].missing);
	}
}

static void take_idle(struct batch *b, struct count *counts)
{
	sleep_for(IDLE_NS);
	take(b, counts);
}

/* What would have been counted during @busy at the rate of @idle. */
static double background(const struct count *idle, const struct count *busy)
{
	return idle->rate * busy->enabled_ns / (double)NS_PER_S;
}

static void move(struct batch *b, const struct traffic *traffic, enum direction way)
{
	struct count after[ZEN_MAX_COUNTERS];
	uint64_t began = zen_now(), ns;
	double moved = 0;

	do {
		traffic_pass(traffic, way);
		moved += (double)traffic->size;
		ns = zen_now() - began;
	} while (ns < TRAFFIC_NS);
	take(b, b->busy);
	take_idle(b, after);

	for (size_t i = 0; i < b->count; i++) {
		double early, late;

		if (b->check[i].fault.status)
			continue;
		early = background(&b->idle[i], &b->busy[i]);
		late = background(&after[i], &b->busy[i]);
		b->check[i].sweep[way] = (struct sweep){
			.moved = moved,
			.ns = (double)ns,
			.counted = (double)b->busy[i].value - (early + late) / 2,
			.margin = fabs(early - late) / 2,
		};
		b->idle[i] = after[i];
	}
}

bool dram_check_spans_sockets(const struct zen_topology *topology)
{
	return MAX(topology->nodes, 1) < topology->sockets ||
	       (topology->offline_sockets && !topology->has_cpuless_node);
}

static struct meter *meter_for(const struct batch *b, const struct zen_machine *machine, int cpu)
{
	char text[ZEN_MAX_COUNTERS][ZEN_NAME_MAX];
	const char *name[ZEN_MAX_COUNTERS] = { 0 };

	for (size_t i = 0; i < b->count; i++) {
		const struct dram_check *check = &b->check[i];

		name[i] = text[i];
		snprintf(text[i], ZEN_NAME_MAX, "%s", check->event.name);
		if (check->event.quantity)
			zen_append(text[i], ZEN_NAME_MAX, ":via=%s", zen_via_name(check->source));
		if (!dram_check_spans_sockets(&machine->topology))
			zen_append(text[i], ZEN_NAME_MAX, ":socket=%d",
				   machine->topology.place[cpu].socket);
	}
	return meter_new(machine, name, b->count);
}

static void fail_all(struct dram_check *check, size_t count, const struct zen_error *err)
{
	for (size_t i = 0; i < count; i++)
		check[i].fault = *err;
}

/* A count that is off for want of the counters must not condemn its source. */
static void excuse(struct dram_check *check, unsigned causes)
{
	char text[ZEN_CAUSE_TEXT];

	zen_for_each_cause(cause, causes & ~zen_causes_implied(causes) & HINDRANCES) {
		if (dram_check_verdict(check) != VERDICT_FAIL)
			return;
		zen_cause_describe(text, cause, 0);
		zen_error_set(&check->fault, ZEN_EBUSY, "%s", text);
	}
}

static void run_batch(struct dram_check *check, size_t count, const struct zen_machine *machine,
		      const struct traffic *traffic)
{
	struct batch b = { .check = check, .count = count };
	struct zen_error err;

	b.meter = meter_for(&b, machine, traffic->cpu);
	if (meter_start(b.meter, &err)) {
		fail_all(check, count, &err);
	} else {
		take_idle(&b, b.idle);
		for (enum direction way = 0; way < TRAFFIC_DIRECTIONS; way++)
			move(&b, traffic, way);
		for (size_t i = 0; i < count; i++)
			excuse(&check[i], meter_count(b.meter->total, i)->causes);
	}
	meter_delete(b.meter);
}

void dram_checks_run(struct dram_check *check, size_t count, size_t at_once,
		     const struct zen_machine *machine, int cpu, size_t size)
{
	int socket = machine->topology.place[cpu].socket;
	bool in_place = terminal_of(stderr).columns;
	struct traffic traffic;
	struct zen_error err;

	fflush(stdout);
	if (!in_place)
		fprintf(stderr, "sweeping socket %d from CPU %d\n", socket, cpu);
	for (size_t i = 0; i < count; i++) {
		check[i].share = 1;
		check[i].fault.status = ZEN_OK;
	}
	if (traffic_open(&traffic, &machine->topology, cpu, size, &err)) {
		fail_all(check, count, &err);
		return;
	}
	for (size_t i = 0; i < count; i += at_once) {
		if (in_place)
			fprintf(stderr, "sweeping socket %d from CPU %d: %zu of %zu\r", socket, cpu,
				i + 1, count);
		run_batch(&check[i], MIN(at_once, count - i), machine, &traffic);
	}
	if (in_place)
		fputs("\033[K", stderr);
	traffic_close(&traffic);
}

double dram_check_ratio(const struct dram_check *check, enum direction direction)
{
	return check->sweep[direction].counted / check->sweep[direction].moved;
}

double dram_checks_speed(const struct dram_check *check, size_t count, enum direction direction)
{
	double moved = 0, ns = 0;

	for (size_t i = 0; i < count; i++) {
		if (check[i].fault.status)
			continue;
		moved += check[i].sweep[direction].moved;
		ns += check[i].sweep[direction].ns;
	}
	return ns > 0 ? moved / ns : 0;
}

enum verdict dram_check_verdict(const struct dram_check *check)
{
	enum verdict worst = VERDICT_PASS;

	if (check->fault.status)
		return VERDICT_UNTRIED;
	for (enum direction way = 0; way < TRAFFIC_DIRECTIONS; way++) {
		const struct sweep *sweep = &check->sweep[way];
		double error = fabs(sweep->counted - check->expected[way] * sweep->moved);
		double allowed = DRAM_CHECK_TOLERANCE * sweep->moved;

		if (error - sweep->margin > allowed)
			return VERDICT_FAIL;
		if (error + sweep->margin > allowed)
			worst = VERDICT_UNSURE;
	}
	return worst;
}
