// SPDX-License-Identifier: BSD-3-Clause
#include "job/timeline.h"

#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "util/util.h"
#include "job/stamp.h"

/* The default interval doubles after each so many samples: a day then takes about 8000. */
#define FIRST_INTERVAL_NS (250 * NS_PER_MS)
#define SAMPLES_TO_DOUBLE 1000
#define LAST_INTERVAL_NS (64 * NS_PER_S)

/*
 * A sample interrupts a CPU for each group, at a cost that differs tenfold among nodes. The default
 * interval is so many times that cost, to stay well under 0.1% of a core; but within a limit.
 */
#define INTERVAL_OVER_COST 1500
#define LONGEST_FOR_COST_NS (2 * NS_PER_S)

static int online_cpus(const struct zen_topology *topology)
{
	int online = 0;

	for (int cpu = 0; cpu < topology->cpus; cpu++)
		online += zen_topology_place(topology, cpu) != NULL;
	return online;
}

/* Returns the events that it counts. */
static json_t *start_meter(struct timeline *timeline, struct choice *choice,
			   const struct zen_machine *machine)
{
	json_t *events = or_die(json_array());
	char plain[MAX_NODE_EVENTS][FULL_NAME_MAX];
	const char *name[MAX_NODE_EVENTS];
	struct zen_error err;
	size_t count = 0;

	for (size_t i = 0; i < json_array_size(choice->events) && count < MAX_NODE_EVENTS; i++) {
		json_t *event = json_array_get(choice->events, i);
		char *once;

		if (!json_is_string(json_object_get(event, "scope")))
			continue;
		snprintf(plain[count], FULL_NAME_MAX, "%s",
			 json_string_value(json_object_get(event, "name")));
		once = strstr(plain[count], ":once");
		if (once)
			*once = '\0';
		name[count] = plain[count];
		count++;
		json_array_append(events, event);
	}
	if (count)
		timeline->meter = meter_new(machine, name, count);
	if (count && meter_start(timeline->meter, &err)) {
		choice_leave_out(choice, "the timeline", err.text);
		meter_delete(timeline->meter);
		timeline->meter = NULL;
		json_array_clear(events);
	}
	return events;
}

void timeline_start(struct timeline *timeline, const struct directory *directory,
		    struct choice *choice, const struct zen_machine *machine, uint64_t interval)
{
	json_t *events;

	*timeline = (struct timeline){ .interval = interval ? interval : FIRST_INTERVAL_NS,
				       .fixed = interval };
	if (!directory_create_timeline(directory, &timeline->journal))
		choice_leave_out(choice, "the timeline", strerror(timeline->journal.error));
	events = start_meter(timeline, choice, machine);
	timeline->began = timeline->meter ? timeline->meter->began : zen_now();
	timeline->due = timeline->meter ? timeline->began + timeline->interval : UINT64_MAX;
	/* clang-format off */
	journal_add(&timeline->journal, json_pack("{ss so ss sI so si so}",
		"type", "start",
		"host", journal_text(stamp_host()),
		"boot_id", stamp_boot_id(),
		"unix_ns", (json_int_t)stamp_unix_ns(),
		"processor", journal_text(machine->processor.name),
		"cpus", online_cpus(&machine->topology),
		"events", events));
	/* clang-format on */
	timeline->cpu_ns = thread_cpu_ns();
}

static void add_record(struct timeline *timeline, const char *type, enum span span)
{
	const struct meter *meter = timeline->meter;
	uint64_t elapsed =
		meter ? meter->records[SPAN_TOTAL].elapsed_ns : zen_now() - timeline->began;
	json_t *values = or_die(json_array());

	for (size_t i = 0; meter && i < meter->records[span].count; i++)
		json_array_append_new(values, journal_value(&meter->records[span].record[i].all));
	journal_add(&timeline->journal, json_pack("{ss sI so}", "type", type, "elapsed_ns",
						  (json_int_t)elapsed, "values", values));
}

static void sample(struct timeline *timeline)
{
	meter_read(timeline->meter);
	add_record(timeline, "sample", SPAN_INTERVAL);
}

static uint64_t default_interval(struct timeline *timeline)
{
	uint64_t now = thread_cpu_ns(), cost = now - timeline->cpu_ns;

	timeline->cpu_ns = now;
	timeline->cost = timeline->samples ? (3 * timeline->cost + cost) / 4 : cost;
	if (++timeline->samples % SAMPLES_TO_DOUBLE == 0 && timeline->interval < LAST_INTERVAL_NS)
		timeline->interval *= 2;
	return MAX(timeline->interval,
		   MIN(INTERVAL_OVER_COST * timeline->cost, LONGEST_FOR_COST_NS));
}

void timeline_tick(struct timeline *timeline)
{
	uint64_t interval;

	if (zen_now() < timeline->due)
		return;
	sample(timeline);
	interval = timeline->fixed ? timeline->interval : default_interval(timeline);
	while (timeline->due <= zen_now())
		timeline->due += interval;
}

int timeline_end(struct timeline *timeline)
{
	if (timeline->meter)
		sample(timeline);
	add_record(timeline, "end", SPAN_TOTAL);
	if (timeline->meter)
		meter_delete(timeline->meter);
	return journal_close(&timeline->journal);
}
