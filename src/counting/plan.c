// SPDX-License-Identifier: BSD-3-Clause
#include "counting/plan.h"

#include <stdlib.h>
#include <string.h>

/* A term, while it is being placed. */
struct entry {
	const struct zen_counter *term;
	const struct zen_config
		*pool; /* the first configuration of its pool; NULL if it is alone */
};

enum zen_status zen_terms_add(struct zen_terms *terms, const struct zen_request *request,
			      const struct zen_machine *machine, const struct zen_bitmap *domains,
			      struct zen_error *err)
{
	size_t more = zen_resolve_counters(NULL, request, machine, domains);
	struct zen_counter *grown;

	if (!more)
		return ZEN_OK;
	grown = realloc(terms->term, (terms->count + more) * sizeof(*grown));
	if (!grown)
		return zen_fail_nomem(err);
	terms->term = grown;
	terms->count += zen_resolve_counters(grown + terms->count, request, machine, domains);
	return ZEN_OK;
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
	int order = compare_instances(a->term->instance, b->term->instance);

	return order ? order : compare_configs(&a->term->config, &b->term->config);
}

static int by_counter_then_pool(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = by_counter(a, b);

	return order ? order : compare_configs(a->pool, b->pool);
}

static int by_pool(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = compare_instances(a->term->instance, b->term->instance);

	if (!order)
		order = compare_configs(a->pool, b->pool);
	return order ? order : by_counter(a, b);
}

/* Sorts by instance, then pool, with repeats side by side. A channel given beside its sum joins it.
 */
static void sort_entries(struct entry *entry, const struct zen_counter *term, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		bool pooled = term[i].rank || (i + 1 < count && term[i + 1].rank);

		entry[i] = (struct entry){ .term = &term[i],
					   .pool = pooled ? &term[i - term[i].rank].config : NULL };
	}
	qsort(entry, count, sizeof(*entry), by_counter_then_pool);
	for (size_t i = 1; i < count; i++)
		if (by_counter(&entry[i], &entry[i - 1]) == 0)
			entry[i].pool = entry[i - 1].pool;
	qsort(entry, count, sizeof(*entry), by_pool);
}

/*
 * Counters are dealt like cards, so that each group holds an even share of every pool. Which group
 * gets a round's first card follows the Thue-Morse sequence: Rome's channels go 0, 3, 5, 6 and
 * 1, 2, 4, 7. Then a NUMA node's neighbouring channels are split evenly, and so is every other one.
 */
static unsigned place_of(unsigned card, unsigned groups)
{
	unsigned sum = 0;

	for (; card && groups > 1; card /= groups)
		sum += card % groups;
	return sum % groups;
}

static bool is_new(const struct entry *entry, const struct entry *first)
{
	return entry == first || by_counter(entry, entry - 1) != 0;
}

/* Adds the groups for the entries of one instance. */
static void deal(struct zen_plan *plan, const struct entry *first, const struct entry *end,
		 const struct zen_counter *term, unsigned room)
{
	unsigned cards = 0, groups;

	for (const struct entry *entry = first; entry < end; entry++)
		cards += is_new(entry, first);
	groups = (cards + room - 1) / room;

	for (unsigned place = 0; place < groups; place++) {
		struct zen_planned_group group = { .instance = first->term->instance,
						   .config = plan->config + plan->counters,
						   .place = place,
						   .instance_groups = groups };
		unsigned dealt = 0;

		for (const struct entry *entry = first; entry < end; entry++) {
			dealt += is_new(entry, first);
			if (place_of(dealt - 1, groups) != place)
				continue;
			if (is_new(entry, first))
				plan->config[plan->counters + group.count++] = entry->term->config;
			plan->seat[entry->term - term] =
				(struct zen_seat){ .group = plan->groups,
						   .member = group.count - 1 };
		}
		plan->counters += group.count;
		plan->group[plan->groups++] = group;
	}
}

static unsigned room_on(const struct zen_instance *instance, const struct zen_machine *machine,
			const struct zen_room *room, size_t rooms)
{
	for (size_t i = 0; i < rooms; i++)
		if (room[i].instance->cpu == instance->cpu &&
		    strcmp(room[i].instance->pmu, instance->pmu) == 0)
			return room[i].counters;
	return machine->pmu[instance->kind].counters;
}

enum zen_status zen_plan_make(struct zen_plan *plan, const struct zen_machine *machine,
			      const struct zen_terms *terms, const struct zen_room *room,
			      size_t rooms, struct zen_error *err)
{
	size_t count = terms->count;
	struct entry *entry;

	*plan = (struct zen_plan){ 0 };
	if (!count)
		return ZEN_OK;
	entry = calloc(count, sizeof(*entry));
	plan->group = calloc(count, sizeof(*plan->group));
	plan->config = calloc(count, sizeof(*plan->config));
	plan->seat = calloc(count, sizeof(*plan->seat));
	if (!entry || !plan->group || !plan->config || !plan->seat) {
		free(entry);
		zen_plan_free(plan);
		return zen_fail_nomem(err);
	}

	sort_entries(entry, terms->term, count);
	for (size_t first = 0, end = 0; first < count; first = end) {
		const struct zen_instance *instance = entry[first].term->instance;

		while (end < count && entry[end].term->instance == instance)
			end++;
		deal(plan, entry + first, entry + end, terms->term,
		     room_on(instance, machine, room, rooms));
	}
	free(entry);
	return ZEN_OK;
}

void zen_plan_free(struct zen_plan *plan)
{
	free(plan->group);
	free(plan->config);
	free(plan->seat);
	*plan = (struct zen_plan){ 0 };
}
