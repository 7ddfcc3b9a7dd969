// SPDX-License-Identifier: BSD-3-Clause
#include "profile/run_node.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/bitmap.h"
#include "util/util.h"

/* A timeline's start is stamped a moment late, so two may seem to overlap by this share. */
#define SLACK 0.01

/* A rank begins within a timeline, give or take this. */
#define NEARBY_NS 1e9L

void run_nodes_open(struct run_nodes *nodes, struct profile *profile, size_t most)
{
	*nodes = (struct run_nodes){ profile, or_die(calloc(most + 1, sizeof(*nodes->nodes))), 0,
				     or_die(json_object()) };
}

void run_nodes_close(struct run_nodes *nodes)
{
	free(nodes->nodes);
	json_decref(nodes->numbers);
}

static void remember(struct run_nodes *nodes, const char *key, const struct run_node *node)
{
	json_object_set_new(nodes->numbers, key, or_die(json_integer(node - nodes->nodes)));
}

static struct run_node *add_node(struct run_nodes *nodes, const char *host)
{
	struct row *row = rows_append(&nodes->profile->nodes, row_new(ROW_NODE, NULL, host));

	row->host = or_die(calloc(1, sizeof(*row->host)));
	nodes->nodes[nodes->count] = (struct run_node){ row, .start_ns = NAN, .end_ns = NAN };
	return &nodes->nodes[nodes->count++];
}

/*
 * Hosts that run at once under one kernel are containers, which see the same counters. Returns NULL
 * for a new node unless it may @make one.
 */
static struct run_node *node_of(struct run_nodes *nodes, const json_t *start, long double start_ns,
				long double end_ns, bool make)
{
	const char *host = member_text(start, "host");
	const char *boot_id = member_text(start, "boot_id") ? member_text(start, "boot_id") : "";
	char *key = text_new("%s\n%s", boot_id, host);
	const json_t *own = json_object_get(nodes->numbers, key);
	const json_t *twin = *boot_id ? json_object_get(nodes->numbers, boot_id) : NULL;
	struct run_node *node = &nodes->nodes[json_integer_value(own ? own : twin)];

	if (!own && twin && !(start_ns > node->end_ns || end_ns < node->start_ns))
		profile_note(nodes->profile, ZEN_FLAG_OVERLAP,
			     "%s counts as part of %s: they ran under the same kernel.", host,
			     node->row->name);
	else if (!own)
		node = make ? add_node(nodes, host) : NULL;
	if (node) {
		node->start_ns = fminl(node->start_ns, start_ns);
		node->end_ns = fmaxl(node->end_ns, end_ns);
		remember(nodes, key, node);
		remember(nodes, boot_id, node);
	}
	free(key);
	return node;
}

static long double end_of_rank(const struct run_rank *rank)
{
	return rank->ended ? rank->start_ns + rank->usage.wall_ns : INFINITY;
}

static long double end_of(const struct run_timeline *timeline)
{
	return timeline->start_ns + timeline->elapsed_ns;
}

/* From version 2 on, a collector outlasts its ranks, so the next one's are told by their ends. */
static bool ran_in(const struct run_rank *rank, const struct run_timeline *timeline)
{
	bool to_end = rank->ended && member_text(timeline->start, "launch");

	return !(rank->start_ns < timeline->start_ns - NEARBY_NS ||
		 (timeline->ended &&
		  (to_end ? end_of_rank(rank) : rank->start_ns) > end_of(timeline) + NEARBY_NS));
}

void run_nodes_add_rank(struct run_nodes *nodes, struct run_rank *rank)
{
	struct run_node *node =
		node_of(nodes, rank->start, rank->start_ns, end_of_rank(rank), true);

	*(node->last ? &node->last->next : &node->first) = rank;
	node->last = rank;
}

void run_nodes_add_timeline(struct run_nodes *nodes, struct run_timeline *timeline, bool all_placed)
{
	bool trusted = !all_placed || member_text(timeline->start, "launch");
	struct run_node *node =
		node_of(nodes, timeline->start, timeline->start_ns, end_of(timeline), trusted);
	struct run_timeline **link;

	for (const struct run_rank *rank = node ? node->first : NULL; rank; rank = rank->next)
		trusted |= ran_in(rank, timeline);
	if (!node || !trusted) {
		profile_note(nodes->profile, ZEN_FLAG_MISSING,
			     "%s is left out: no rank began in it, so it is of another run.",
			     timeline->path);
		return;
	}
	for (link = &node->timelines; *link && (*link)->start_ns <= timeline->start_ns;
	     link = &(*link)->next)
		continue;
	timeline->next = *link;
	*link = timeline;
}

bool run_nodes_adopt_timeline(struct run_nodes *nodes, struct run_timeline *timeline)
{
	struct run_node *found = NULL;

	for (struct run_node *node = nodes->nodes; node < nodes->nodes + nodes->count; node++) {
		size_t length = strlen(node->row->name);
		const char *name = basename(timeline->path);

		if (strncmp(name, node->row->name, length) != 0 ||
		    strcmp(name + length, ".0.jsonl") != 0)
			continue;
		if (found || node->timelines || run_node_ran_in_turn(node))
			return false;
		found = node;
	}
	if (found) {
		found->timelines = timeline;
		timeline->start_ns = found->start_ns;
	}
	return found;
}

bool run_node_ran_in_turn(const struct run_node *node)
{
	long double last_start = NAN, first_end = NAN;

	for (const struct run_rank *rank = node->first; rank; rank = rank->next) {
		last_start = fmaxl(last_start, rank->start_ns);
		first_end = fminl(first_end, end_of_rank(rank));
	}
	return last_start > first_end;
}

/* Whether a rank ran while none of the node's timelines ran, so that one is missing. */
static bool has_gap(const struct run_node *node)
{
	for (const struct run_rank *rank = node->first; rank; rank = rank->next) {
		const struct run_timeline *t = node->timelines;

		while (t && !ran_in(rank, t))
			t = t->next;
		if (!t)
			return true;
	}
	return false;
}

/*
 * Ranks that cannot meet, as in two containers, each record the node. The longer record stays.
 * Returns whether one went that was not just a copy of it.
 */
static bool drop_overlaps(struct run_node *node)
{
	struct run_timeline **link = &node->timelines, *one, *other;
	bool dropped = false;

	while ((one = *link) && (other = one->next)) {
		if (end_of(one) - other->start_ns <=
		    SLACK * fmin(one->elapsed_ns, other->elapsed_ns)) {
			link = &one->next;
			continue;
		}
		dropped |= !json_equal(one->start, other->start);
		if (one->elapsed_ns < other->elapsed_ns)
			*link = other;
		else
			one->next = other->next;
	}
	return dropped;
}

static unsigned count_cpus(const struct run_node *node)
{
	struct zen_bitmap all = { 0 }, cpus;
	unsigned count = 0;

	for (const struct run_rank *rank = node->first; rank; rank = rank->next) {
		const char *list = member_text(rank->start, "cpus");

		if (!list || !zen_bitmap_parse(&cpus, list))
			return 0;
		zen_bitmap_for_each(cpu, &cpus) {
			count += !zen_bitmap_test(&all, cpu);
			zen_bitmap_set(&all, cpu);
		}
	}
	return count;
}

static void describe_host(struct profile *profile, const struct run_node *node)
{
	const json_t *start = node->timelines ? node->timelines->start : NULL;
	struct host *host = node->row->host;

	text_keep_first(&host->processor, member_text(start, "processor"));
	text_keep_first(&profile->processor, host->processor);
	host->nr_cpus = member_count(start, "cpus");
	host->nr_sockets = member_count(start, "sockets");
	host->nr_numa_nodes = (unsigned)json_array_size(json_object_get(start, "numa"));
	host->nr_job_cpus = count_cpus(node);
}

/* Adds @later's rows to those of @rows; or if they are not the same ones, makes those unknown. */
static void add_parts(struct rows *rows, const struct rows *later, bool gap)
{
	const struct row *more = later && later->count == rows->count ? later->first : NULL;

	for_each_row(row, rows) {
		if (more)
			row_add_later(row, more);
		if (gap || (later && !more))
			row_forget(row, REASON_LOST);
		more = more ? more->next : NULL;
	}
}

static void move_rows(struct rows *to, struct rows *from)
{
	for (struct row *row = from->first, *next; row; row = next) {
		next = row->next;
		rows_append(to, row);
	}
	*from = (struct rows){ 0 };
}

static void add_sockets(struct profile *profile, const struct run_node *node, bool gap)
{
	struct run_timeline *first = node->timelines;

	for (const struct run_timeline *t = first; t; t = t->next) {
		add_parts(&first->sockets, t == first ? NULL : &t->sockets, gap);
		add_parts(&first->channels, t == first ? NULL : &t->channels, gap);
	}
	for_each_row(socket, &first->sockets)
		socket->parent = node->row;
	move_rows(&profile->sockets, &first->sockets);
	move_rows(&profile->channels, &first->channels);
}

/* Gives @job what the node's ranks counted over their whole processes, unless it has that. */
static void add_ranks(struct profile *profile, const struct run_node *node, struct row *job)
{
	double longest = NAN;

	for (int i = 0; node->first && i < NR_OWN_EVENTS; i++) {
		struct count sum = node->first->own[i];

		for (const struct run_rank *rank = node->first->next; rank; rank = rank->next)
			count_add(&sum, &rank->own[i]);
		if (sum.counted && !row_count(job, EVENT_OWN_READ + i)->counted)
			*row_edit(job, EVENT_OWN_READ + i) = sum;
	}
	for (const struct run_rank *rank = node->first; rank; rank = rank->next) {
		double ns = rank->usage.wall_ns - rank->stopped_ns;

		row_add_rank(profile, profile->total, (struct rank_time){ rank->number, NAN, ns });
		longest = fmax(longest, ns);
		job->nr_ranks++;
	}
	if (!(job->ns > 0))
		job->ns = longest;
}

bool run_node_add_up(struct profile *profile, struct run_node *node, struct regions_reader *regions,
		     bool stray_ranks)
{
	struct row *row = node->row, *job = row_new(ROW_NODE, row, NULL);
	unsigned earlier_ranks = regions->nr_ranks;
	bool gap = has_gap(node), dropped = drop_overlaps(node);
	bool whole = !gap && node->timelines && node->timelines->start;

	describe_host(profile, node);
	for (const struct run_timeline *t = node->timelines; t; t = t->next) {
		/* A region that one of a node's files has lost may still be in another. */
		if (!regions_read(regions, t->path, t->job) && node->timelines->next)
			regions->lost_everywhere = true;
		row_add_later(row, t->moved);
		row_add_later(job, t->job);
	}
	if (node->timelines && node->timelines->start)
		add_sockets(profile, node, gap);
	if (gap)
		row_forget(row, REASON_LOST);

	/* A regions file has only its own ranks, and takes the node's others for other programs. */
	if (gap || (dropped && regions->expected)) {
		row_forget(job, REASON_LOST);
		regions->lost_everywhere = true;
	}
	regions_end_node(regions);
	row->reasons |= (whole ? 0 : REASON_LOST) | (dropped ? REASON_TIMELINES_OVERLAP : 0);
	job->reasons |= row->reasons & REASON_TIMELINES_OVERLAP;
	job->reasons |= !whole && isnan(job->ns) ? REASON_LOST : 0;
	add_ranks(profile, node, job);
	job->nr_ranks = MAX(job->nr_ranks, regions->nr_ranks - earlier_ranks);

	for (int i = 0; i < job->nr_counts; i++) {
		if (profile->events[i].per_thread && stray_ranks && !regions->expected)
			count_forget(&job->counts[i], REASON_LOST);
		if (!row_count(row, i)->counted &&
		    (profile->events[i].per_thread || profile->events[i].total_only))
			*row_edit(row, i) = job->counts[i];
	}
	row->nr_nodes = 1;
	row->nr_ranks = job->nr_ranks;
	row->ns = row->ns > 0 ? row->ns : job->ns;
	row_set_rates(row);
	row_set_rates(job);
	row_add_node(profile->total, job);
	row_free(job);
	return whole;
}

/* A function that was folded into its caller has no row, so the caller leads. */
static const json_t *find_leader(char *path, const json_t *paths, bool flat)
{
	for (char *last; path; *last = '\0') {
		for (const char *rest = path, *slash;; rest = slash + 1) {
			if (json_object_get(paths, rest))
				return json_object_get(paths, rest);
			if (!flat || !(slash = strchr(rest, '/')))
				break;
		}
		if (!(last = strrchr(path, '/')))
			break;
	}
	return NULL;
}

void run_node_move_intervals(struct profile *profile, struct run_node *node, const json_t *paths,
			     struct row *const *regions)
{
	for (const struct run_timeline *t = node->timelines; t; t = t->next) {
		for (struct run_interval *s = t->intervals; s < t->intervals + t->nr_intervals;
		     s++) {
			const json_t *leader =
				find_leader(s->leader, paths, profile->view == VIEW_FLAT);

			s->row->parent = node->row;
			s->row->name = node->row->name;
			s->row->start_ns += (double)(t->start_ns - node->timelines->start_ns);
			s->row->leader = leader ? regions[json_integer_value(leader)] : NULL;
			rows_append(&profile->intervals, s->row);
			s->row = NULL;
		}
	}
}
