// SPDX-License-Identifier: BSD-3-Clause
#include "job/threads.h"

#include <stdlib.h>
#include <string.h>

#include "counting/cause.h"
#include "util/util.h"
#include "util/built_papi.h"
#include "job/journal.h"

static const struct part {
	enum zen_own_quantity quantity;
	enum group group;
	const char *field;
} parts[THREAD_QUANTITIES] = {
	{ OWN_FLOPS, GROUP_FLOPS, "flops" },
	{ OWN_DRAM_READ_BYTES, GROUP_OWN, "own_read_bytes" },
	{ OWN_L3_MISSES, GROUP_OWN, "own_l3_misses" },
};

/* Of a thread's counters. */
struct budget {
	unsigned free;
	unsigned
		in_regions[GROUPS]; /* PAPI_hl has one perf group, so quantities can share a term */
	unsigned in_process;	    /* one perf group for each quantity */
};

static bool has_event(const struct choice *choice, const char *key, const char *value)
{
	for (size_t i = 0; i < json_array_size(choice->events); i++) {
		const json_t *event = json_array_get(choice->events, i);
		const char *text = json_string_value(json_object_get(event, key));

		if (text && strcmp(text, value) == 0)
			return true;
	}
	return false;
}

static unsigned further_counters(const struct choice *choice, const struct zen_own_formula *formula)
{
	unsigned needed = zen_own_counters_needed(formula);
	char name[OWN_NAME_MAX];

	for (size_t i = 0; i < zen_own_nr_events(formula); i++) {
		zen_own_event_name(name, &formula->term[i]);
		needed -= has_event(choice, "name", name);
	}
	return needed;
}

static void add_terms(struct choice *choice, const struct part *part,
		      const struct zen_own_formula *formula)
{
	char name[OWN_NAME_MAX];
	struct choice_event event = { .name = name,
				      .quantity = part->field,
				      .weight = zen_own_about[part->quantity].weight,
				      .scope = "thread",
				      .unit = zen_own_about[part->quantity].unit };

	if (!formula->confirmed)
		event.unconfirmed = formula->evidence;
	if (formula->estimate)
		event.estimate = formula->flaws;
	else if (getenv("PAPI_MULTIPLEX"))
		event.estimate = "PAPI_MULTIPLEX was set, so PAPI may have scaled the count.";
	for (size_t i = 0; i < zen_own_nr_events(formula); i++) {
		zen_own_event_name(name, &formula->term[i]);
		choice_add(choice, &event);
	}
}

/* PAPI turns its perf_event component off at level 3, even for root. */
static enum zen_status check_papi(const struct zen_machine *machine, struct zen_error *err)
{
	char level[16];

	if (!zen_sysfs_text(&machine->fs, level, sizeof(level), err, ZEN_PARANOID) &&
	    strtol(level, NULL, 10) > OWN_PARANOID)
		return zen_fail(
			err, ZEN_EPERM,
			"PAPI counts no thread's events at perf_event_paranoid %s; run: sudo "
			"sysctl kernel.perf_event_paranoid=%d",
			level, OWN_PARANOID);
	return own_papi_knows(&machine->processor, err);
}

/* Returns the formula if the whole process is to be counted too. */
static const struct zen_own_formula *choose_part(struct choice *choice, const struct part *part,
						 const struct zen_machine *machine,
						 struct budget *budget)
{
	struct zen_error err;
	const struct zen_own_formula *formula =
		zen_own_formula_for(&machine->processor, part->quantity, &err);
	unsigned left =
		budget->free - budget->in_regions[GROUP_OWN] - budget->in_regions[GROUP_FLOPS];
	unsigned further;

	if (!formula) {
		choice_leave_out(choice, part->field, err.text);
		return NULL;
	}
	further = further_counters(choice, formula);
	if (further > left) {
		zen_error_set(&err, ZEN_EBUSY, "a thread has %u counter%s left, and it needs %u%s",
			      left, left == 1 ? "" : "s", further,
			      budget->in_regions[part->group] + further <= budget->free
				      ? "; choose between own and flops with -g"
				      : "");
		choice_leave_out(choice, part->field, err.text);
		return NULL;
	}
	if (!check_papi(machine, &err)) {
		add_terms(choice, part, formula);
	} else if (!budget->in_regions[part->group]) {
		char name[64];

		snprintf(name, sizeof(name), "%s by region", group_names[part->group]);
		choice_leave_out(choice, name, err.text);
	}
	budget->in_regions[part->group] += further;

	if (budget->in_process + zen_own_counters_needed(formula) > budget->free)
		return NULL;
	budget->in_process += zen_own_counters_needed(formula);
	return formula;
}

void threads_choose(struct threads *threads, struct choice *choice, const struct wish *wish,
		    const struct zen_machine *machine)
{
	/* Flops come first, unless the threads' own reads are the only bytes to be had. */
	bool has_bytes = has_event(choice, "quantity", "dram_read_bytes") ||
			 has_event(choice, "quantity", "dram_bytes");
	struct budget budget = { 0 };
	struct zen_error err;

	/* PAPI_hl adds events in order while they fit, so the user's own go before ours. */
	*threads = (struct threads){ 0 };
	for (size_t i = 0; i < wish->count; i++)
		if (wish->named[i].foreign)
			choice_add(choice, &(struct choice_event){ .name = wish->named[i].name,
								   .weight = 1 });

	if ((wish->group[GROUP_OWN] || wish->group[GROUP_FLOPS]) &&
	    zen_own_access(machine, &budget.free, &err)) {
		for (enum group group = GROUP_OWN; group <= GROUP_FLOPS; group++)
			if (wish->group[group])
				choice_leave_out(choice, group_names[group], err.text);
	} else {
		for (size_t turn = 0; turn < THREAD_QUANTITIES; turn++) {
			size_t i = has_bytes || turn == 2 ? turn : 1 - turn;

			if (wish->group[parts[i].group])
				threads->formula[i] =
					choose_part(choice, &parts[i], machine, &budget);
		}
	}

	/* With an empty list, PAPI_hl would count events of its own choice. */
	if (has_event(choice, "scope", "thread") || !json_array_size(choice->events))
		choice_add(choice, &(struct choice_event){ .name = "perf::TASK-CLOCK",
							   .quantity = "thread_ns",
							   .weight = 1,
							   .scope = "thread",
							   .unit = "ns" });
}

void threads_open(struct threads *threads, const struct zen_machine *machine, pid_t child)
{
	struct zen_error err;

	for (size_t i = 0; i < THREAD_QUANTITIES; i++) {
		if (!threads->formula[i] || !zen_own_counter_open(&threads->counter[i], machine,
								  threads->formula[i], child, &err))
			continue;
		pr_err("left out %s of the whole process (%s)", parts[i].field, err.text);
		threads->formula[i] = NULL;
	}
}

static json_t *total_of(const struct zen_own_counter *counter)
{
	struct zen_value value = { 0 };
	struct zen_own_reading reading;
	struct zen_error ignored;

	if (!zen_own_counter_read(counter, &reading, &ignored) && reading.running) {
		value = (struct zen_value){ .count = (long long)reading.value,
					    .enabled = (long long)reading.enabled,
					    .running = (long long)reading.running };
	}
	if (value.running < value.enabled) {
		value.count = (long long)((double)value.count * (double)value.enabled /
					  (double)value.running);
		value.causes = ZEN_ESTIMATED;
	}
	value.low = value.high = value.count;
	return journal_value(&value);
}

json_t *threads_close(struct threads *threads)
{
	json_t *totals = or_die(json_array());

	for (size_t i = 0; i < THREAD_QUANTITIES; i++) {
		const struct zen_own_formula *formula = threads->formula[i];
		json_t *total;

		if (!formula)
			continue;
		total = total_of(&threads->counter[i]);
		json_object_set_new(total, "quantity", json_string(parts[i].field));
		json_object_set_new(total, "unconfirmed",
				    journal_text(formula->confirmed ? NULL : formula->evidence));
		json_object_set_new(total, "estimate",
				    journal_text(formula->estimate ? formula->flaws : NULL));
		json_array_append_new(totals, total);
		zen_own_counter_close(&threads->counter[i]);
	}
	return totals;
}
