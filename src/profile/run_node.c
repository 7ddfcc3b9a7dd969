// SPDX-License-Identifier: BSD-3-Clause
#include "profile/run_node.h"

#include <stdlib.h>

#include "base/clock.h"
#include "util/util.h"

/* A timeline's start is stamped a moment late, so two may seem to overlap by this share. */
#define SLACK 0.01

/* A rank begins within a timeline, unless the wall clock was set meanwhile. */
#define CLOCK_STEP_NS ((long double)NS_PER_S)

void run_nodes_open(struct run_nodes *nodes, struct sheet *sheet, size_t most)
{
	*nodes = (struct run_nodes){ sheet, or_die(calloc(most + 1, sizeof(*nodes->node))), 0,
				     or_die(json_object()) };
}

void run_nodes_close(struct run_nodes *nodes)
{
	free(nodes->node);
	json_decref(nodes->numbers);
}

static void remember(struct run_nodes *nodes, const char *key, const struct run_node *node)
{
	json_object_set_new(nodes->numbers, key, or_die(json_integer(node - nodes->node)));
}

static struct run_node *add_node(struct run_nodes *nodes, const char *host)
{
	struct sheet_row *row = sheet_row_new(text_new("%s", host));

	row->nodes = 1;
	sheet_append(&nodes->sheet->nodes, row);
	nodes->node[nodes->count] = (struct run_node){ row, .start_ns = NAN, .end_ns = NAN };
	return &nodes->node[nodes->count++];
}

/* Hosts that run at once under one kernel are containers, which see the same counters. */
static struct run_node *node_of(struct run_nodes *nodes, const char *host, const char *boot_id,
				long double start_ns, long double end_ns)
{
	char *key = text_new("%s\n%s", boot_id, host);
	const json_t *own = json_object_get(nodes->numbers, key);
	const json_t *twin = *boot_id ? json_object_get(nodes->numbers, boot_id) : NULL;
	struct run_node *node = &nodes->node[json_integer_value(own ? own : twin)];

	if (!own && twin && !(start_ns > node->end_ns || end_ns < node->start_ns)) {
		notes_append(&nodes->sheet->notes, "same_node",
			     text_new("%s counts as part of %s: they ran under the same kernel.",
				      host, node->row->name),
			     NULL);
	} else if (!own) {
		node = add_node(nodes, host);
	}
	node->start_ns = fminl(node->start_ns, start_ns);
	node->end_ns = fmaxl(node->end_ns, end_ns);
	remember(nodes, key, node);
	remember(nodes, boot_id, node);
	free(key);
	return node;
}

static long double end_of_rank(const struct run_rank *rank)
{
	return rank->ended ? rank->start_ns + rank->usage.wall_ns : INFINITY;
}

static long double end_of(const struct timeline *timeline)
{
	return timeline->start_ns + (long double)timeline->seconds * NS_PER_S;
}

void run_nodes_add_rank(struct run_nodes *nodes, struct run_rank *rank)
{
	struct run_node *node =
		node_of(nodes, rank->host, rank->boot_id, rank->start_ns, end_of_rank(rank));

	*(node->last ? &node->last->next : &node->first) = rank;
	node->last = rank;
}

void run_nodes_add_timeline(struct run_nodes *nodes, struct timeline *timeline)
{
	struct run_node *node = node_of(nodes, timeline->host, timeline->boot_id,
					timeline->start_ns, end_of(timeline));
	struct timeline **link = &node->timelines;

	while (*link && !((*link)->start_ns > timeline->start_ns))
		link = &(*link)->next;
	timeline->next = *link;
	*link = timeline;
}

bool run_node_had_waves(const struct run_node *node)
{
	long double last_start = NAN, first_end = NAN;

	for (const struct run_rank *rank = node->first; rank; rank = rank->next) {
		last_start = fmaxl(last_start, rank->start_ns);
		first_end = fminl(first_end, end_of_rank(rank));
	}
	return last_start > first_end;
}

/* Whether a rank began while none of the node's timelines ran, so that one is missing. */
static bool has_gap(const struct run_node *node)
{
	for (const struct run_rank *rank = node->first; rank; rank = rank->next) {
		const struct timeline *t = node->timelines;

		while (t && (rank->start_ns < t->start_ns - CLOCK_STEP_NS ||
			     (t->ended && rank->start_ns > end_of(t) + CLOCK_STEP_NS)))
			t = t->next;
		if (!t)
			return true;
	}
	return false;
}

/* Ranks that cannot meet, as in two containers, each record the node. The longer record stays. */
static void drop_overlaps(struct run_node *node)
{
	struct timeline **link = &node->timelines, *one, *other;

	while ((one = *link) && (other = one->next)) {
		long double shared = (end_of(one) - other->start_ns) / NS_PER_S;

		if (shared <= SLACK * fmin(one->seconds, other->seconds)) {
			link = &one->next;
			continue;
		}
		node->row->remarks |= REMARK_BIT(TIMELINES_OVERLAP);
		if (one->seconds < other->seconds)
			*link = other;
		else
			one->next = other->next;
	}
}

/* Returns the new end of the list of traces. */
static struct trace **add_timelines(struct run_node *node, struct trace **end)
{
	struct sheet_row *row = node->row;

	if (!node->timelines)
		row->remarks |= REMARK_BIT(NO_TIMELINE);
	for (struct timeline *timeline = node->timelines; timeline; timeline = timeline->next) {
		bool first = timeline == node->timelines;

		for (int slot = 0; slot < SLOTS; slot++) {
			if (first)
				row->sum[slot] = timeline->sum[slot];
			else
				sum_add(&row->sum[slot], &timeline->sum[slot]);
		}
		row->seconds = (first ? 0 : row->seconds) + timeline->seconds;
		if (timeline->whole && !timeline->ended)
			row->remarks |= REMARK_BIT(CUT);
		if (!timeline->trace)
			continue;
		*end = timeline->trace;
		timeline->trace = NULL;
		(*end)->node = row;
		(*end)->offset =
			(double)((timeline->start_ns - node->timelines->start_ns) / NS_PER_S);
		end = &(*end)->next;
	}
	return end;
}

static void add_ranks(struct run_node *node)
{
	struct sheet_row *row = node->row;
	double longest = NAN;

	for (const struct run_rank *rank = node->first; rank; rank = rank->next) {
		for (int i = 0; i < OWN_SLOTS; i++) {
			if (rank == node->first)
				row->sum[SLOT_OWN_READ + i] = rank->own[i];
			else
				sum_add(&row->sum[SLOT_OWN_READ + i], &rank->own[i]);
		}
		longest = fmax(longest, rank->usage.wall_ns / (double)NS_PER_S);
		row->ranks++;
	}
	if (!(row->seconds > 0))
		row->seconds = longest;
}

void run_nodes_finish(struct run_nodes *nodes, bool stray_ranks, bool stray_timelines)
{
	struct sheet *sheet = nodes->sheet;
	struct trace **end = &sheet->traces;

	for (struct run_node *node = nodes->node; node < nodes->node + nodes->count; node++) {
		bool gap = has_gap(node);

		drop_overlaps(node);
		end = add_timelines(node, end);
		add_ranks(node);
		for (int slot = 0; slot < SLOTS; slot++) {
			struct sum *sum = &node->row->sum[slot];

			if (!sum->counted)
				sum->value = NAN;
			sum->rate = (double)sum->value / node->row->seconds;
			if (sheet->series[slot].per_thread && stray_ranks)
				sum_forget(sum, REMARK_LOST);
			if (!sheet->series[slot].per_thread && gap)
				sum_forget(sum, REMARK_NO_TIMELINE);
		}
		sheet_complete(sheet, node->row);
		sheet_row_add(sheet->total, node->row);
	}

	sheet->nodes_missing = stray_ranks || stray_timelines;
	for (int slot = 0; sheet->nodes_missing && slot < SLOTS; slot++)
		sum_forget(&sheet->total->sum[slot],
			   stray_ranks ? REMARK_LOST : REMARK_NO_TIMELINE);
}
