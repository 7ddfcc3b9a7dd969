// SPDX-License-Identifier: BSD-3-Clause
#include "profile/flat.h"

/* Takes the regions inside @row out of its figures. */
static void keep_self(struct row *row)
{
	for (int i = 0; i < row->nr_counts; i++) {
		struct count *count = &row->counts[i];

		for (const struct row *child = row->first_child; child; child = child->sibling)
			count->low -= row_count(child, i)->high;
		count->low = count->low < 0 ? 0 : count->low;
		count->exact = count->low;
		count->value = count->self;
	}
	row->ns = row->self_ns;
	row->ranks.count = 0;
	row_set_rates(row);
}

static void add_namesake(struct row *flat, const struct row *row)
{
	if (flat->nr_nodes) {
		row_add_later(flat, row);
		flat->nr_nodes = flat->nr_nodes > row->nr_nodes ? flat->nr_nodes : row->nr_nodes;
		flat->nr_ranks = flat->nr_ranks > row->nr_ranks ? flat->nr_ranks : row->nr_ranks;
		flat->ranks.count = 0;
		flat->automatic &= row->automatic;
	} else {
		row_add_node(flat, row);
		flat->nr_nodes = row->nr_nodes;
		flat->ranks = row->ranks;
		flat->automatic = row->automatic;
	}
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
	struct rows tree;
	unsigned place = 0;

	profile_take_regions(profile, &tree);
	for_each_row(row, &tree) {
		if (row->first_child)
			keep_self(row);
		add_namesake(profile_region(profile, NULL, row->name), row);
	}
	for_each_row(interval, &profile->intervals)
		if (interval->leader)
			interval->leader = profile_region(profile, NULL, interval->leader->name);
	rows_free(&tree);

	rows_sort(&profile->regions, compare_by_bytes);
	profile->total->first_child = profile->regions.first;
	profile->total->last_child = profile->regions.last;
	for_each_row(row, &profile->regions) {
		row->sibling = row->next;
		row->number = place++;
	}
}
