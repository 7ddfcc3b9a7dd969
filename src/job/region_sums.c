// SPDX-License-Identifier: BSD-3-Clause
#include "job/region_sums.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "util/util.h"
#include "job/journal.h"

#define MOST_IN_SAMPLE 8
#define LEAST_IN_SAMPLE 0.01
#define SAMPLE_NAME_MAX 2048

static struct region_sum *sum_of(struct region_sums *sums, uint32_t path)
{
	while (!sums->paths[path]) {
		uint32_t outermost = path;

		while (outermost && !sums->paths[path_parent(sums->table, outermost)])
			outermost = path_parent(sums->table, outermost);
		sums->paths[outermost] = or_die(calloc(1, sizeof(struct region_sum)));
		sums->order[sums->nr_paths++] = outermost;
	}
	return sums->paths[path];
}

void sums_init(struct region_sums *sums, const struct table *table)
{
	sums->table = table;
	sum_of(sums, PATH_ROOT);
}

static struct lane_sum *lane_sum_of(struct region_sum *sum, uint32_t lane)
{
	if (lane >= sum->nr_lanes) {
		sum->lanes = or_die(reallocarray(sum->lanes, lane + 1, sizeof(*sum->lanes)));
		memset(sum->lanes + sum->nr_lanes, 0,
		       (lane + 1 - sum->nr_lanes) * sizeof(*sum->lanes));
		sum->nr_lanes = lane + 1;
	}
	return &sum->lanes[lane];
}

static const struct lane *lane_of(struct region_sums *sums, const struct path_delta *delta)
{
	struct lane *lane;

	while (delta->lane >= sums->nr_lanes) {
		sums->lanes = or_die(reallocarray(sums->lanes, sums->nr_lanes + 1, sizeof(*lane)));
		sums->lanes[sums->nr_lanes++].first = UINT32_MAX;
	}
	lane = &sums->lanes[delta->lane];
	if (lane->first != UINT32_MAX)
		return lane;
	*lane = (struct lane){ delta->rank, delta->lane };
	for (uint32_t other = 0; other < sums->nr_lanes; other++)
		if (sums->lanes[other].first == other && sums->lanes[other].rank == lane->rank &&
		    other != delta->lane)
			lane->first = other;
	return lane;
}

/* Returns what that adds to the sum. */
static double offer(struct longest *longest, double ns, uint64_t interval)
{
	double added;

	if (longest->stamp != interval)
		*longest = (struct longest){ longest->sum, 0, interval };
	added = fmax(ns - longest->most, 0);
	longest->sum += added;
	longest->most += added;
	return added;
}

/* Threads can be in two paths of one name at once, so the name's time is not the sum of theirs. */
static double add_name_time(struct region_sums *sums, uint32_t path, double ns, uint64_t interval)
{
	struct name_sum *name = &sums->names[path_name(sums->table, path)];

	name->lane_ns = ns + (name->stamp == sums->stamp ? name->lane_ns : 0);
	name->stamp = sums->stamp;
	return offer(&name->self_ns, name->lane_ns, interval);
}

/* A lane's deltas come together, and share the present stamp. */
static void add_time(struct region_sums *sums, const struct path_delta *delta, double ns,
		     uint64_t interval)
{
	uint32_t first_lane = lane_of(sums, delta)->first;

	for (uint32_t path = delta->path;; path = path_parent(sums->table, path)) {
		struct region_sum *sum = sums->paths[path];

		if (sum->stamp != sums->stamp)
			sum->lane_ns = sum->lane_self_ns = 0;
		sum->stamp = sums->stamp;
		sum->lane_ns += ns;
		sum->lane_self_ns += path == delta->path ? ns : 0;
		offer(&sum->ns, sum->lane_ns, interval);
		if (path == PATH_ROOT)
			return;
		if (path == delta->path)
			sum->flat_less_self_ns += add_name_time(sums, path, ns, interval) -
						  offer(&sum->self_ns, sum->lane_self_ns, interval);
		offer(&lane_sum_of(sum, first_lane)->rank_ns, sum->lane_ns, interval);
	}
}

static int by_lane(const void *a, const void *b)
{
	const struct path_delta *const *x = a, *const *y = b;

	return ((*x)->lane > (*y)->lane) - ((*x)->lane < (*y)->lane);
}

void sums_add(struct region_sums *sums, const struct path_deltas *deltas, double ns,
	      double stopped_ns)
{
	const struct path_delta **own = or_die(calloc(deltas->count + 1, sizeof(void *)));
	uint64_t interval = ++sums->stamp;
	size_t nr_own = 0;

	sums->ns += ns - stopped_ns;
	for (const struct path_delta *delta = deltas->items; delta < deltas->items + deltas->count;
	     delta++) {
		struct region_sum *sum = sum_of(sums, delta->path);
		struct region_sum *common = sum_of(sums, delta->common);

		lane_of(sums, delta);
		for (unsigned t = 0; t < nr_thread_counts(sums->table); t++) {
			sum->self.counts[t] += delta->counts[t];
			sum->self.estimated[t] += delta->estimated[t];
			common->self.estimated[t] -= delta->estimated[t];
		}
		if (delta->path != PATH_ROOT && (!delta->inherited || delta->calls))
			own[nr_own++] = delta;
	}

	qsort(own, nr_own, sizeof(void *), by_lane);
	for (size_t i = 0; i < nr_own; i++) {
		double stay = own[i]->ns + own[i]->waited_ns;

		/* A thread was in one place for all of a stop. */
		if (stopped_ns && stay > ns - stopped_ns)
			stay = fmax(stay - stopped_ns, 0);
		sums->stamp += !i || own[i]->lane != own[i - 1]->lane;
		lane_sum_of(sums->paths[own[i]->path], own[i]->lane)->calls += own[i]->calls;
		add_time(sums, own[i], stay, interval);
	}
	free(own);
}

/* A wait for the counters can fall into the interval after its own, and so count twice. */
void sums_add_up(struct region_sums *sums)
{
	for (uint32_t i = 0; i < sums->nr_paths; i++) {
		struct region_sum *sum = sums->paths[sums->order[i]];
		const struct region_sum *outer =
			sums->paths[path_parent(sums->table, sums->order[i])];

		sum->total = sum->self;
		sum->total_ns = i ? fmin(sum->ns.sum, outer->total_ns) : sums->ns;
	}
	for (uint32_t i = sums->nr_paths - 1; i; i--) {
		const struct region_sum *sum = sums->paths[sums->order[i]];
		struct region_sum *outer = sums->paths[path_parent(sums->table, sums->order[i])];

		for (unsigned t = 0; t < nr_thread_counts(sums->table); t++) {
			outer->total.counts[t] += sum->total.counts[t];
			outer->total.estimated[t] += sum->total.estimated[t];
		}
	}
}

double sums_self_ns(const struct region_sums *sums, uint32_t path)
{
	const struct region_sum *sum = sums->paths[path];

	return path == PATH_ROOT ? fmax(sums->ns - sum->ns.sum, 0) : sum->self_ns.sum;
}

/* One that is too long is cut to the name of a region around it. */
static json_t *full_name_of(const struct table *table, uint32_t path)
{
	uint32_t chain[MAX_DEPTH + 1];
	char name[SAMPLE_NAME_MAX] = "";
	size_t depth = 0;

	for (; path && depth < ZEN_COUNT(chain); path = path_parent(table, path))
		chain[depth++] = path;
	while (depth--) {
		const char *text = table_text(table, path_name(table, chain[depth]));

		if (strlen(name) + strlen(text) + 2 > sizeof(name))
			break;
		zen_append(name, sizeof(name), "%s%s", *name ? "/" : "", text);
	}
	return journal_text(name);
}

json_t *sums_sample(struct region_sums *sums)
{
	struct {
		uint32_t path;
		double ns;
	} most[MOST_IN_SAMPLE + 1] = { 0 };
	json_t *list = NULL;
	double all = 0;

	for (uint32_t i = 0; i < sums->nr_paths; i++) {
		uint32_t path = sums->order[i];
		double ns = sums_self_ns(sums, path) - sums->paths[path]->sampled_ns;
		size_t place = MOST_IN_SAMPLE;

		sums->paths[path]->sampled_ns += ns;
		all += fmax(ns, 0);
		if (path == PATH_ROOT)
			continue;
		for (; place && ns > most[place - 1].ns; place--)
			most[place] = most[place - 1];
		most[place].path = path;
		most[place].ns = ns;
	}
	for (size_t i = 0; i < MOST_IN_SAMPLE && most[i].ns > LEAST_IN_SAMPLE * all; i++) {
		list = list ? list : or_die(json_array());
		json_array_append_new(
			list, json_pack("{so si}", "name", full_name_of(sums->table, most[i].path),
					"percent", (int)lround(100 * most[i].ns / all)));
	}
	return list;
}

void sums_free(struct region_sums *sums)
{
	for (uint32_t i = 0; i < sums->nr_paths; i++) {
		free(sums->paths[sums->order[i]]->lanes);
		free(sums->paths[sums->order[i]]);
	}
	free(sums->lanes);
}
