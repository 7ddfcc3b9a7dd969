// SPDX-License-Identifier: BSD-3-Clause
#include "counting/schedule.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A counter, while it is being assigned to a group. */
struct entry {
	const struct zen_counter *counter;
	const struct zen_config *sum; /* the first of its channel set; NULL if it is alone */
	bool idle;
};

/* One instance's entries, sum after sum. */
struct range {
	const struct entry *entries, *end;
	unsigned room; /* in a group */
};

enum zen_status zen_counter_list_add(struct zen_counter_list *list,
				     const struct zen_request *request,
				     const struct zen_machine *machine,
				     const struct zen_bitmap *domains, struct zen_error *err)
{
	size_t more = zen_resolve_counters(NULL, request, machine, domains);
	struct zen_counter *counters;
	bool *idle;

	if (!more)
		return ZEN_OK;
	counters = realloc(list->counters, (list->nr + more) * sizeof(*counters));
	if (!counters)
		return zen_fail_nomem(err);
	list->counters = counters;
	idle = realloc(list->idle, (list->nr + more) * sizeof(*idle));
	if (!idle)
		return zen_fail_nomem(err);
	list->idle = idle;
	memset(idle + list->nr, 0, more * sizeof(*idle));
	list->nr += zen_resolve_counters(counters + list->nr, request, machine, domains);
	return ZEN_OK;
}

void zen_counter_list_free(struct zen_counter_list *list)
{
	free(list->counters);
	free(list->idle);
	*list = (struct zen_counter_list){ 0 };
}

/* NULL comes last. */
static int compare_configs(const struct zen_config *a, const struct zen_config *b)
{
	if (!a || !b)
		return !a - !b;
	for (size_t i = 0; i < ZEN_CONFIG_WORDS; i++)
		if (a->word[i] != b->word[i])
			return a->word[i] < b->word[i] ? -1 : 1;
	return 0;
}

static int compare_instances(const struct zen_instance *a, const struct zen_instance *b)
{
	return a->kind != b->kind ? (int)a->kind - (int)b->kind : (a > b) - (a < b);
}

static int by_counter(const struct entry *a, const struct entry *b)
{
	int order = compare_instances(a->counter->instance, b->counter->instance);

	return order ? order : compare_configs(&a->counter->config, &b->counter->config);
}

static int by_counter_then_sum(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = by_counter(a, b);

	return order ? order : compare_configs(a->sum, b->sum);
}

static int by_sum(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = compare_instances(a->counter->instance, b->counter->instance);

	if (!order)
		order = compare_configs(a->sum, b->sum);
	return order ? order : by_counter(a, b);
}

/*
 * Makes an entry for each distinct counter, sorted by instance and then by sum, and returns their
 * number. A channel that is given beside its sum joins it.
 */
static size_t make_entries(struct entry *entries, const struct zen_counter_list *list)
{
	size_t nr = 1;

	for (size_t i = 0; i < list->nr; i++) {
		const struct zen_counter *c = &list->counters[i];
		bool in_sum = c->rank || (i + 1 < list->nr && c[1].rank);

		entries[i] = (struct entry){ .counter = c,
					     .sum = in_sum ? &(c - c->rank)->config : NULL,
					     .idle = list->idle[i] };
	}
	qsort(entries, list->nr, sizeof(*entries), by_counter_then_sum);
	for (size_t i = 1; i < list->nr; i++)
		if (by_counter(&entries[i], &entries[nr - 1]) != 0)
			entries[nr++] = entries[i];
	qsort(entries, nr, sizeof(*entries), by_sum);
	return nr;
}

static void put(struct zen_scheduled_group *group, const struct entry *entry)
{
	group->configs[group->nr++] = entry->counter->config;
}

/*
 * Counters are assigned round robin, so that each group holds an even share of every sum. The group
 * that begins a round follows the Thue-Morse sequence: Rome's channels go 0, 3, 5, 6 and
 * 1, 2, 4, 7. Then a NUMA node's neighbouring channels are split evenly, and so is every other one.
 */
static unsigned place_of(const struct range *range, const struct entry *entry, unsigned nr_groups)
{
	unsigned sum = 0;

	if (nr_groups <= 1)
		return 0;
	for (unsigned n = (unsigned)(entry - range->entries); n; n /= nr_groups)
		sum += n % nr_groups;
	return sum % nr_groups;
}

/* The channels of one sum. */
struct run {
	const struct entry *first, *end;
	unsigned nr_idle, nr_populated; /* both 0 if none is idle */
};

/* Moves @run on to the next sum. All zero is before the first. */
static bool next_run(const struct range *range, struct run *run)
{
	const struct entry *first = run->end ? run->end : range->entries;

	*run = (struct run){ .first = first, .end = first };
	while (run->end < range->end && compare_configs(run->end->sum, first->sum) == 0)
		run->nr_idle += run->end++->idle;
	if (run->nr_idle)
		run->nr_populated = (unsigned)(run->end - first) - run->nr_idle;
	return first < range->end;
}

/* Whether the usual assignment leaves some group with none of a sum's populated channels. */
static bool is_lopsided(const struct range *range, unsigned nr_groups)
{
	for (struct run run = { 0 }; next_run(range, &run);) {
		uint64_t places = 0;

		for (const struct entry *entry = run.first; entry < run.end; entry++)
			places |= (uint64_t)!entry->idle << place_of(range, entry, nr_groups);
		if (run.nr_populated && (unsigned)__builtin_popcountll(places) < nr_groups)
			return true;
	}
	return false;
}

/*
 * Assigns each sum's populated channels first, over and over until each group has one, and then the
 * rest. Returns the number of slots filled; with NULL @groups, that is all that it does.
 */
static unsigned assign_populated(struct zen_scheduled_group *groups, unsigned nr_groups,
				 const struct range *range)
{
	unsigned slots = 0;

	for (struct run run = { 0 }; next_run(range, &run);) {
		unsigned last = slots + (run.nr_populated ? MAX(run.nr_populated, nr_groups) : 0);

		for (const struct entry *entry = run.first; slots < last;
		     entry = entry + 1 < run.end ? entry + 1 : run.first) {
			if (groups && !entry->idle)
				put(&groups[slots % nr_groups], entry);
			slots += !entry->idle;
		}
		for (const struct entry *entry = run.first; entry < run.end; entry++) {
			if (run.nr_populated && !entry->idle)
				continue;
			if (groups)
				put(&groups[slots % nr_groups], entry);
			slots++;
		}
	}
	return slots;
}

/*
 * The groups that assign_populated() needs, up to twice the @fewest; or 0 to assign as usual. No
 * two of them fit the hardware together, so a repeated channel is never counted twice at once.
 */
static unsigned groups_for_populated(const struct range *range, unsigned fewest)
{
	if (2 * fewest > ZEN_MAX_PARTS || !is_lopsided(range, fewest))
		return 0;
	for (unsigned nr = fewest; nr <= 2 * fewest; nr++)
		if (assign_populated(NULL, nr, range) <= nr * range->room)
			return nr;
	return 0;
}

static unsigned room_on(const struct zen_instance *instance, const struct zen_room *rooms,
			size_t nr_rooms, unsigned counters)
{
	for (size_t i = 0; i < nr_rooms; i++)
		if (rooms[i].instance->cpu == instance->cpu &&
		    strcmp(rooms[i].instance->pmu, instance->pmu) == 0)
			return rooms[i].counters;
	return counters;
}

/* Adds one instance's groups. Returns false if memory is short. */
static bool add_groups(struct zen_schedule *schedule, const struct range *range,
		       bool has_all_counters)
{
	unsigned nr_entries = (unsigned)(range->end - range->entries);
	unsigned fewest = (nr_entries + range->room - 1) / range->room;
	unsigned populated = has_all_counters ? groups_for_populated(range, fewest) : 0;
	unsigned nr = populated ? populated : fewest;
	bool repeats = populated && assign_populated(NULL, nr, range) > nr_entries;
	struct zen_scheduled_group *groups =
		realloc(schedule->groups, (schedule->nr_groups + nr) * sizeof(*groups));

	if (!groups)
		return false;
	schedule->groups = groups;
	groups += schedule->nr_groups;
	schedule->nr_groups += nr;
	for (unsigned i = 0; i < nr; i++)
		groups[i] =
			(struct zen_scheduled_group){ .instance = range->entries->counter->instance,
						      .place = i,
						      .instance_groups = nr,
						      .repeats = repeats };
	if (populated)
		assign_populated(groups, nr, range);
	else
		for (const struct entry *entry = range->entries; entry < range->end; entry++)
			put(&groups[place_of(range, entry, nr)], entry);
	return true;
}

enum zen_status zen_schedule_make(struct zen_schedule *schedule, const struct zen_machine *machine,
				  const struct zen_counter_list *list, const struct zen_room *rooms,
				  size_t nr_rooms, struct zen_error *err)
{
	struct entry *entries, *end;
	bool made = true;

	*schedule = (struct zen_schedule){ 0 };
	if (!list->nr)
		return ZEN_OK;
	entries = calloc(list->nr, sizeof(*entries));
	if (!entries)
		return zen_fail_nomem(err);
	end = entries + make_entries(entries, list);
	for (struct range range = { entries, entries, 0 }; made && range.end < end;
	     range.entries = range.end) {
		const struct zen_instance *instance = range.entries->counter->instance;
		unsigned counters = machine->pmu[instance->kind].counters;

		while (range.end < end && range.end->counter->instance == instance)
			range.end++;
		range.room = room_on(instance, rooms, nr_rooms, counters);
		made = add_groups(schedule, &range, range.room == counters);
	}
	free(entries);
	if (made)
		return ZEN_OK;
	zen_schedule_free(schedule);
	return zen_fail_nomem(err);
}

void zen_schedule_free(struct zen_schedule *schedule)
{
	free(schedule->groups);
	*schedule = (struct zen_schedule){ 0 };
}

int zen_scheduled_slot(const struct zen_scheduled_group *group, const struct zen_config *config)
{
	for (unsigned i = 0; i < group->nr; i++)
		if (compare_configs(&group->configs[i], config) == 0)
			return (int)i;
	return -1;
}
