// SPDX-License-Identifier: BSD-3-Clause
#include "job/timeline.h"

#include <string.h>

#include "base/clock.h"
#include "job/host.h"
#include "util/util.h"

/* The totals are written after this long, and whenever the job has grown by an eighth. */
#define TOTALS_NS (10 * NS_PER_S)

/* They say that single intervals may be off; their sum is sound even so. */
#define OF_INTERVALS (unsigned)(ZEN_GUESSED | ZEN_UNEVEN)

static int online_cpus(const struct zen_topology *topology)
{
	int online = 0;

	for (int cpu = 0; cpu < topology->cpus; cpu++)
		online += zen_topology_place(topology, cpu) != NULL;
	return online;
}

static json_t *describe_numa(const struct zen_topology *topology)
{
	json_t *numa = or_die(json_array());
	struct zen_bitmap nodes = { 0 };

	for (int cpu = 0; cpu < topology->cpus; cpu++)
		if (topology->place[cpu].node >= 0)
			zen_bitmap_set(&nodes, topology->place[cpu].node);
	zen_bitmap_for_each(node, &nodes) {
		struct zen_bitmap cpus = { 0 };

		for (int cpu = 0; cpu < topology->cpus; cpu++)
			if (topology->place[cpu].node == node)
				zen_bitmap_set(&cpus, cpu);
		json_array_append_new(numa,
				      json_pack("{si si so}", "node", node, "socket",
						topology->place[zen_bitmap_next(&cpus, -1)].socket,
						"cpus", journal_cpus(&cpus)));
	}
	return numa;
}

void timeline_start(struct timeline *timeline, const struct directory *directory,
		    struct choice *choice, const struct zen_machine *machine,
		    const struct run_options *opts)
{
	*timeline = (struct timeline){ .interval = sample_interval_new(opts->interval),
				       .totals_at = TOTALS_NS };
	if (!directory_create_timeline(directory, timeline->stem, &timeline->journal))
		choice_leave_out(choice, "the timeline", strerror(timeline->journal.error));
	timeline->regions = regions_new(choice, opts, machine);
	node_set_start(&timeline->node, choice, machine);
	timeline->began = zen_now();
	regions_start(timeline->regions, &timeline->node, directory, timeline->stem);
	timeline->due = timeline->began + timeline->interval.ns;
	/* clang-format off */
	journal_add(&timeline->journal, journal_extend(
		host_start_record(directory->launch, timeline->began), json_pack("{so si si so sO}",
		"processor", journal_text(machine->processor.name),
		"cpus", online_cpus(&machine->topology),
		"sockets", machine->topology.sockets,
		"numa", describe_numa(&machine->topology),
		"events", timeline->node.events)));
	/* clang-format on */
	timeline->cpu_ns = thread_cpu_ns();
}

static json_t *list_values(const struct timeline *timeline, const struct zen_value *values)
{
	json_t *list = or_die(json_array());

	for (size_t i = 0; i < timeline->node.nr_events; i++)
		json_array_append_new(list, journal_value(&values[i]));
	return list;
}

static void add_totals(struct timeline *timeline, const char *type)
{
	struct node_set *node = &timeline->node;
	json_t *warnings = or_die(json_array());

	for (size_t i = 0; i < node->nr_values; i++)
		node->values[i].causes &= ~OF_INTERVALS;
	for (size_t i = 0; i < node->nr_events; i++)
		timeline->job[i].causes = node->values[i].causes;
	if (strcmp(type, "end") == 0)
		node_set_warn(node, warnings);
	/* clang-format off */
	journal_add(&timeline->journal, json_pack("{ss sI sI so so* so so}",
		"type", type,
		"elapsed_ns", (json_int_t)timeline->elapsed_ns,
		"stopped_ns", (json_int_t)timeline->stopped_ns,
		"values", list_values(timeline, node->values),
		"job_values", timeline->stopped_ns ? list_values(timeline, timeline->job) : NULL,
		"sockets", node_set_sockets(node),
		"warnings", warnings));
	/* clang-format on */
	timeline->totals_at = timeline->elapsed_ns + timeline->elapsed_ns / 8 + TOTALS_NS;
}

/* Where the job stopped within an interval, any part of it from none to all may be the job's. */
static void add_to_job(struct zen_value *job, struct zen_value interval, enum activity activity)
{
	if (activity == RAN_THEN_STOPPED)
		interval.low = 0;
	else if (activity == STOPPED_UNSEEN)
		interval = (struct zen_value){ .high = interval.high };
	if (activity != STOPPED)
		value_add(job, &interval);
}

static void set_due(struct timeline *timeline)
{
	uint64_t cpu_ns = thread_cpu_ns(), now = zen_now(), interval;

	if (now < timeline->due)
		return;
	interval = sample_interval_next(&timeline->interval, cpu_ns - timeline->cpu_ns,
					timeline->journal.size);
	timeline->cpu_ns = cpu_ns;
	timeline->due += ((now - timeline->due) / interval + 1) * interval;
}

void timeline_sample(struct timeline *timeline, enum activity activity)
{
	uint64_t length = zen_now() - timeline->began - timeline->elapsed_ns;
	bool stopped = activity == STOPPED || activity == STOPPED_UNSEEN;
	struct zen_value interval[MAX_NODE_EVENTS];
	struct node_set *node = &timeline->node;
	json_t *regions =
		regions_sample(timeline->regions, node->values, activity == RAN_THEN_STOPPED);

	timeline->elapsed_ns += length;
	timeline->stopped_ns += stopped ? length : 0;
	for (size_t i = 0; i < node->nr_events; i++) {
		interval[i] = value_between(&timeline->last[i], &node->values[i]);
		timeline->last[i] = node->values[i];
		add_to_job(&timeline->job[i], interval[i], activity);
	}
	if (timeline->journal.size < TIMELINE_MOST_BYTES) {
		/* clang-format off */
		journal_add(&timeline->journal, json_pack("{ss sI sI so* so sO*}",
			"type", "sample",
			"elapsed_ns", (json_int_t)timeline->elapsed_ns,
			"interval_ns", (json_int_t)length,
			"stopped_ns", stopped ? json_integer((json_int_t)length) : NULL,
			"values", list_values(timeline, interval),
			"regions", regions));
		/* clang-format on */
	}
	json_decref(regions);
	if (timeline->elapsed_ns >= timeline->totals_at)
		add_totals(timeline, "total");
	set_due(timeline);
}

int timeline_end(struct timeline *timeline)
{
	int regions_error, error;

	add_totals(timeline, "end");
	error = journal_close(&timeline->journal);
	regions_error = regions_end(timeline->regions);
	node_set_free(&timeline->node);
	return error ? error : regions_error;
}
