// SPDX-License-Identifier: BSD-3-Clause
#include "profile/flat.h"

#include <stdlib.h>

#include "util/util.h"

/* Ranks are in step if the quickest took this share of the slowest's time. */
#define IN_STEP 0.9

/* Whether all ranks were in @row together, as far as PAPI_hl's files can show. */
static bool is_in_step(const struct profile *profile, const struct row *row)
{
	for (; row; row = row->parent) {
		/* A parent has no self time if the regions inside it took longer than it did. */
		if (isnan((row->parent ? row->parent : profile->total)->self_ns) ||
		    row->nr_ranks != profile->total->nr_ranks ||
		    row->ranks.min_ns < IN_STEP * row->ranks.max_ns)
			return false;
	}
	return true;
}

/* Adds @row's self figures to its name's. Callers that ran at once saw the same time and bytes. */
static void add_caller(struct profile *profile, struct row *row, bool *in_step)
{
	struct row *flat = profile_region(profile, NULL, row->name);
	bool first = !flat->nr_nodes;

	in_step[flat->number] = (first || in_step[flat->number]) && is_in_step(profile, row);
	if (row->first_child) {
		for (int i = 0; i < row->nr_counts; i++)
			row->counts[i].value = row->counts[i].self;
		row->ns = row->self_ns;
		row_set_rates(row);
	}
	if (first) {
		row_add_node(flat, row);
		flat->nr_nodes = row->nr_nodes;
		if (!row->first_child)
			flat->ranks = row->ranks;
		return;
	}
	row_add_later(flat, row);
	flat->ranks.count = 0;
	if (in_step[flat->number])
		return;
	flat->calls = flat->ns = flat->self_ns = NAN;
	flat->nr_ranks = 0;
	flat->reasons |= REASON_OVERLAP;
	for (int i = 0; i < flat->nr_counts; i++)
		if (!profile->events[i].per_thread)
			count_forget(&flat->counts[i], 0);
	row_set_rates(flat);
}

static void merge_callers(struct profile *profile)
{
	bool *in_step = or_die(calloc(profile->regions.count, sizeof(*in_step)));
	struct rows tree;

	profile_take_regions(profile, &tree);
	for_each_row(row, &tree)
		add_caller(profile, row, in_step);
	for_each_row(interval, &profile->intervals)
		interval->leader = NULL;
	rows_free(&tree);
	free(in_step);
}

/* The greater first, and the unknown last. */
static int descending(long double x, long double y)
{
	x = isnan(x) ? -1 : x;
	y = isnan(y) ? -1 : y;
	return (x < y) - (x > y);
}

static int compare_by_bytes(const void *a, const void *b)
{
	const struct row *x = *(struct row *const *)a, *y = *(struct row *const *)b;
	int order = descending(row_count(x, EVENT_DRAM)->value, row_count(y, EVENT_DRAM)->value);

	order = order ? order : descending(x->ns, y->ns);
	return order ? order : descending(y->number, x->number);
}

void profile_flatten(struct profile *profile)
{
	unsigned place = 0;
	bool nested = false;

	/* A regions file is read flat, so only PAPI_hl's regions are a tree here. */
	for_each_row(row, &profile->regions)
		nested |= row->depth > 0;
	if (nested)
		merge_callers(profile);
	rows_sort(&profile->regions, compare_by_bytes);
	profile->total->first_child = profile->regions.first;
	profile->total->last_child = profile->regions.last;
	for_each_row(row, &profile->regions) {
		row->sibling = row->next;
		row->number = place++;

		/* The upper bounds of a name's callers can be of the same traffic. */
		for (int i = 0; i < row->nr_counts; i++)
			if (row->counts[i].high > row_count(profile->total, i)->high)
				row->counts[i].high = row_count(profile->total, i)->high;
	}
}
