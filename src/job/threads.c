// SPDX-License-Identifier: BSD-3-Clause
#include "job/threads.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>

#include "base/text.h"
#include "counting/own_counter.h"
#include "util/util.h"
#include "recorder/perf_group.h"

#define UNKNOWN_COUNTERS MAX_THREAD_EVENTS

struct part {
	enum zen_own_quantity quantity;
	enum group group;
	const char *field;
};

static const struct part flops = { OWN_FLOPS, GROUP_FLOPS, "flops" };
static const struct part own_reads = { OWN_DRAM_READ_BYTES, GROUP_OWN, "own_read_bytes" };
static const struct part own_misses = { OWN_L3_MISSES, GROUP_OWN, "own_l3_misses" };

void threads_begin(struct thread_plan *plan, const struct zen_machine *machine)
{
	struct zen_error ignored;

	*plan = (struct thread_plan){ .described = or_die(json_array()) };
	if (zen_own_access(machine, &plan->free_counters, &ignored))
		plan->free_counters = UNKNOWN_COUNTERS;
}

static bool same_event(const struct thread_event *a, const struct thread_event *b)
{
	return a->type == b->type && a->exclude_user == b->exclude_user &&
	       a->exclude_kernel == b->exclude_kernel &&
	       memcmp(a->config, b->config, sizeof(a->config)) == 0;
}

static unsigned counters_for(const struct thread_plan *plan)
{
	unsigned counters = 0;

	for (const struct thread_event *e = plan->events; e < plan->events + plan->nr_events; e++)
		if (e->type != PERF_TYPE_SOFTWARE && e->type != PERF_TYPE_TRACEPOINT)
			counters +=
				e->type == PERF_TYPE_RAW ? zen_own_counters_for(e->config[0]) : 1;
	return counters;
}

static bool opens(const struct thread_plan *plan)
{
	int fds[MAX_THREAD_EVENTS];

	if (!perf_group_open(fds, plan->events, plan->nr_events, 0))
		return false;
	perf_group_close(fds, plan->nr_events);
	return true;
}

/* Two figures can share an event. */
enum zen_status threads_add(struct thread_plan *plan, struct choice *choice,
			    const struct choice_event *about, const struct thread_formula *formula,
			    struct zen_error *err)
{
	struct thread_plan trial = *plan;
	unsigned taken = counters_for(plan), left = plan->free_counters - taken;

	for (unsigned i = 0; i < formula->nr_events; i++) {
		unsigned place = 0;

		while (place < trial.nr_events &&
		       !same_event(&trial.events[place], &formula->events[i]))
			place++;
		if (place == MAX_THREAD_EVENTS)
			return zen_fail(err, ZEN_EBUSY, "a thread counts at most %d events",
					MAX_THREAD_EVENTS);
		trial.nr_events += place == trial.nr_events;
		trial.events[place] = formula->events[i];
		trial.weights[trial.nr_figures][place] += formula->weights[i];
	}
	if (counters_for(&trial) > plan->free_counters)
		return zen_fail(err, ZEN_EBUSY, "a thread has %u counter%s left, and it needs %u",
				left, left == 1 ? "" : "s", counters_for(&trial) - taken);
	if (!opens(&trial))
		return zen_fail(err, ZEN_ESYSTEM, "the kernel refuses it%s (%s)",
				plan->nr_events ? " beside the events before it" : "",
				strerror(errno));
	*plan = trial;
	plan->nr_figures++;
	json_array_append(plan->described, choice_add(choice, about));
	return ZEN_OK;
}

static enum zen_status add_part(struct thread_plan *plan, struct choice *choice,
				const struct part *part, const struct zen_machine *machine,
				struct zen_error *err)
{
	const struct zen_own_formula *own =
		zen_own_formula_for(&machine->processor, part->quantity, err);
	const struct zen_own_about *about = &zen_own_about[part->quantity];
	struct thread_formula formula = { 0 };

	if (!own)
		return err->status;
	for (; formula.nr_events < zen_own_nr_events(own); formula.nr_events++) {
		formula.events[formula.nr_events] = (struct thread_event){
			.type = PERF_TYPE_RAW,
			.exclude_kernel = true,
			.config = { zen_own_event_config(&own->term[formula.nr_events]) }
		};
		formula.weights[formula.nr_events] = about->weight;
	}
	if (!threads_add(
		    plan, choice,
		    &(struct choice_event){ .name = about->name,
					    .quantity = part->field,
					    .scope = "thread",
					    .unit = about->unit,
					    .unconfirmed = own->confirmed ? NULL : own->evidence,
					    .estimate = own->estimate ? own->flaws : NULL },
		    &formula, err))
		return ZEN_OK;
	if (err->status == ZEN_EBUSY && part != &own_misses &&
	    zen_own_counters_needed(own) <= plan->free_counters)
		zen_append(err->text, sizeof(err->text), "; choose between own and flops with -g");
	return err->status;
}

static bool has_node_bytes(const struct choice *choice)
{
	return choice_has_quantity(choice, "dram_read_bytes") ||
	       choice_has_quantity(choice, "dram_bytes");
}

void threads_finish(struct thread_plan *plan, struct choice *choice, const struct run_options *opts,
		    const struct zen_machine *machine)
{
	/* Flops come first, unless the threads' own reads are the only bytes to be had. */
	static const struct part *const flops_first[] = { &flops, &own_reads, &own_misses };
	static const struct part *const bytes_first[] = { &own_reads, &flops, &own_misses };
	const struct part *const *parts = has_node_bytes(choice) ? flops_first : bytes_first;
	struct zen_error err;
	unsigned counters;
	bool allowed = !zen_own_access(machine, &counters, &err);

	for (enum group group = GROUP_OWN; !allowed && group <= GROUP_FLOPS; group++)
		if (opts->group[group])
			choice_leave_out(choice, group_names[group], err.text);
	for (size_t i = 0; allowed && i < ZEN_COUNT(flops_first); i++) {
		if (!opts->group[parts[i]->group])
			continue;
		if (add_part(plan, choice, parts[i], machine, &err))
			choice_leave_out(choice, parts[i]->field, err.text);
		else if (parts[i] == &own_reads)
			plan->own_reads = plan->weights[plan->nr_figures - 1];
	}

	/* A group gives a thread's CPU time more exactly than /proc does. */
	if (!plan->nr_events) {
		plan->events[plan->nr_events++] = dummy_event;
		plan->nr_events = opens(plan);
	}
}

double threads_figure(const struct thread_plan *plan, const double *weights, const double *counts)
{
	double figure = 0;

	for (unsigned i = 0; i < plan->nr_events; i++)
		figure += weights[i] * counts[FIRST_EVENT_COUNT + i];
	return figure;
}
