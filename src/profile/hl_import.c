// SPDX-License-Identifier: BSD-3-Clause
#include "profile/hl_import.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "profile/hl_events.h"
#include "util/util.h"

/* Threads disagree if they are further apart than this share, and than a million counts or ns. */
#define APART 0.1
#define APART_FLOOR 1e6

/* Other threads' CPU time is negligible below this share of the marking threads'. */
#define NEGLIGIBLE 0.1

/* Calls are gathered at each of these in turn. */
enum level {
	THREAD,
	PROCESS,
	RANK,
	NODE,
	NR_LEVELS
};

/* One event in one region, over a node's threads. */
struct readings {
	struct count sum, longest; /* the second is of the thread that stayed longest */
	long double least, most;
	double sum_ns, longest_ns, owner_calls; /* the last is the least of any owner */
	unsigned threads, owners;
	enum sharing sharing;
};

/* What a thread, process, rank or node has done in a region so far. */
struct totals {
	struct region *next; /* that it entered */
	unsigned entries;    /* calls, threads, processes or ranks: those of the level below */
	double calls, ns;    /* of the thread that had most */
};

struct region {
	struct row *row; /* the job's; NULL for all outermost regions together */
	struct totals at[NR_LEVELS];
	long double *sums;	   /* the thread's, for each event in its file */
	double busy_ns;		   /* the CPU time of the process's threads */
	struct readings *readings; /* the node's, for each event of the profile */
	unsigned threads, reasons; /* the node's */
	double least_ns;	   /* of any of those threads */
	unsigned lossy_nodes;	   /* that entered it, and had lost ranks */
};

struct hl_import {
	struct profile *profile;
	struct region all, **regions; /* the second by their rows' numbers */
	struct region *entered[NR_LEVELS];
	const struct hl_rank *rank;
	struct hl_events events; /* of the process */
	size_t nr_file_events;
	json_t *homes;			    /* see find_homes() */
	double processes_ns;		    /* the rank's processes' times in regions, end to end */
	unsigned owners[MAX_REPORT_EVENTS]; /* the node's threads that own some of a :once count */
	bool lost, too_many;
	unsigned lossy_nodes;
};

struct hl_import *hl_import_new(struct profile *profile)
{
	struct hl_import *import = or_die(calloc(1, sizeof(*import)));

	import->profile = profile;
	import->regions = or_die(calloc(HL_MAX_REGIONS + 1, sizeof(struct region *)));
	return import;
}

static struct totals *enter(struct hl_import *import, struct region *region, enum level level)
{
	struct totals *totals = &region->at[level];

	if (!totals->entries++) {
		totals->next = import->entered[level];
		import->entered[level] = region;
	}
	return totals;
}

/* Takes the first region off @level's list, and carries its totals to the level above. */
static void leave(struct hl_import *import, enum level level)
{
	struct region *region = import->entered[level];
	struct totals *totals = &region->at[level];

	if (level != NODE) {
		struct totals *above = enter(import, region, level + 1);

		above->calls = fmax(above->calls, totals->calls);
		above->ns = fmax(above->ns, totals->ns);
	}
	import->entered[level] = totals->next;
	*totals = (struct totals){ 0 };
}

/*
 * PAPI_hl nests regions within a thread. So "spmv" in a parallel section of "solve" is outermost in
 * all threads but the one that marked "solve". It joins that thread's "spmv", if there is just one.
 */
static json_t *find_homes(const struct hl_import *import)
{
	json_t *homes = or_die(json_object());

	for (const struct region *r = import->entered[PROCESS]; r; r = r->at[PROCESS].next)
		if (r->row)
			json_object_set_new(homes, r->row->name,
					    json_object_get(homes, r->row->name)
						    ? json_null()
						    : json_integer(r->row->number));
	return homes;
}

/* Past the limit, where the report is refused, any region will do. */
static struct region *region_of(struct hl_import *import, struct region *parent, const char *name)
{
	const json_t *home = parent->row ? NULL : json_object_get(import->homes, name);
	struct region **region;
	struct row *row;

	if (json_is_integer(home) || import->too_many)
		return import->regions[json_integer_value(home)];
	row = profile_region(import->profile, parent->row, name);
	import->too_many = row->number == HL_MAX_REGIONS;
	region = &import->regions[row->number];
	if (!*region) {
		*region = or_die(calloc(1, sizeof(**region)));
		(*region)->row = row;
	}
	return *region;
}

static void add_call(struct hl_import *import, struct region *region, const struct hl_call *call)
{
	struct totals *totals = enter(import, region, THREAD);

	totals->calls++;
	totals->ns += (double)call->ns;
	if (!region->sums)
		region->sums = or_die(calloc(import->nr_file_events + 1, sizeof(*region->sums)));
	for (size_t i = 0; i < import->nr_file_events; i++)
		region->sums[i] += (long double)call->counts[i];
}

static void add_reading(struct readings *r, struct count count, const struct totals *thread,
			bool owner)
{
	count.rate = count.value != 0 ? (double)count.value / thread->ns * 1e9 : 0;
	if (r->sharing == SHARING_ONCE && !owner)
		count.enabled_ns = NAN;
	if (owner)
		r->owner_calls = r->owners++ ? fmin(r->owner_calls, thread->calls) : thread->calls;
	if (!r->threads || thread->ns > r->longest_ns) {
		r->longest = count;
		r->longest_ns = thread->ns;
	}
	if (r->threads++) {
		count_add(&r->sum, &count);
		r->least = fminl(r->least, count.value);
		r->most = fmaxl(r->most, count.value);
	} else {
		r->sum = count;
		r->least = r->most = count.value;
	}
	r->sum_ns += thread->ns;
}

static void end_thread(struct hl_import *import)
{
	const enum sharing *sharing = import->events.sharing;
	struct count counts[MAX_REPORT_EVENTS];
	bool owns[MAX_REPORT_EVENTS];

	hl_events_count(&import->events, import->all.sums, counts);
	for (int i = 0; i < MAX_REPORT_EVENTS; i++) {
		owns[i] = sharing[i] == SHARING_ONCE &&
			  (counts[i].value != 0 || counts[i].enabled_ns > 0);
		import->owners[i] += owns[i];
	}
	for (struct region *r; (r = import->entered[THREAD]); leave(import, THREAD)) {
		const struct totals *thread = &r->at[THREAD];

		if (!r->readings)
			r->readings = or_die(calloc(MAX_REPORT_EVENTS, sizeof(*r->readings)));
		hl_events_count(&import->events, r->sums, counts);
		for (int i = 0; i < MAX_REPORT_EVENTS; i++) {
			if (!sharing[i])
				continue;
			r->readings[i].sharing = MAX(r->readings[i].sharing, sharing[i]);
			add_reading(&r->readings[i], counts[i], thread, owns[i]);
		}
		r->least_ns = r->threads++ ? fmin(r->least_ns, thread->ns) : thread->ns;
		r->busy_ns += sharing[EVENT_THREAD_NS] ? (double)counts[EVENT_THREAD_NS].value
						       : thread->ns;
		free(r->sums);
		r->sums = NULL;
	}
}

static void add_thread(struct hl_import *import, const struct hl_thread *thread)
{
	struct region **of_call;

	if (!thread->nr_calls)
		return;
	of_call = or_die(calloc(thread->nr_calls, sizeof(struct region *)));
	for (size_t i = 0; i < thread->nr_calls; i++) {
		const struct hl_call *call = &thread->calls[i];

		of_call[i] = region_of(import, call->depth ? of_call[call->parent] : &import->all,
				       call->name);
		add_call(import, of_call[i], call);
		if (!call->depth)
			add_call(import, &import->all, call);
	}
	free(of_call);
	end_thread(import);
}

/* The CPU time of the process's threads that marked nothing; NAN if it is not known. */
static double unmarked_ns(const struct hl_import *import)
{
	const struct rank_usage *usage = import->rank->usage;
	unsigned threads = import->all.at[PROCESS].entries;
	double busy = import->all.busy_ns;
	double known = import->events.sharing[EVENT_THREAD_NS] ? busy : 0;

	/* Less than the marking threads' own is another process's, such as a container's client. */
	if (!usage || usage->cpu_ns < known / 2)
		return threads == 1 ? NAN : 0;
	if (threads == 1)
		return usage->cpu_ns - fmax(usage->main_cpu_ns, known);
	/* A team's members may spin between regions, so only what they cannot have used counts. */
	return usage->omp_threads > threads
		       ? NAN
		       : fmax(usage->cpu_ns - fmax(usage->wall_ns * threads, busy), 0);
}

static bool add_process(const struct hl_process *process, void *context, struct zen_error *err)
{
	struct hl_import *import = context;
	struct profile *profile = import->profile;
	size_t deepest = 0;
	unsigned threads;
	double unmarked;

	text_keep_first(&profile->processor, process->processor);
	if (!import->rank->described && process->processor && profile->processor &&
	    !same_processor(process->processor, profile->processor))
		return !zen_fail(err, ZEN_ESYSTEM,
				 "is left out: it is from %s, and the job's first file from %s",
				 process->processor, profile->processor);
	hl_events_read(&import->events, profile, process, import->rank->described);
	import->nr_file_events = process->nr_events;

	for (size_t i = 1; i < process->nr_threads; i++)
		if (process->threads[i].depth > process->threads[deepest].depth)
			deepest = i;
	add_thread(import, &process->threads[deepest]);
	import->homes = process->nr_threads > 1 ? find_homes(import) : NULL;
	for (size_t i = 0; i < process->nr_threads; i++)
		if (i != deepest)
			add_thread(import, &process->threads[i]);
	json_decref(import->homes);
	import->homes = NULL;

	threads = import->all.at[PROCESS].entries;
	unmarked = unmarked_ns(import);
	import->processes_ns += import->all.at[PROCESS].ns;
	for (struct region *r; (r = import->entered[PROCESS]); leave(import, PROCESS)) {
		if (r->at[PROCESS].entries < threads || !(unmarked <= NEGLIGIBLE * r->busy_ns))
			r->reasons |= REASON_SOME_THREADS;
		r->busy_ns = 0;
	}
	return true;
}

/* PAPI_hl does not say when a process ran. Only times that do not fit end to end settle it. */
static void end_rank(struct hl_import *import)
{
	const struct hl_rank *rank = import->rank;
	bool side_by_side = rank->usage && import->processes_ns > rank->usage->wall_ns;
	unsigned processes = import->all.at[RANK].entries;

	if (processes > 1)
		profile_note(import->profile, ZEN_FLAG_OVERLAP,
			     "Several processes marked regions as one rank. If one was forked from "
			     "another, it repeats that one's earlier regions.");
	for (struct region *r; (r = import->entered[RANK]); leave(import, RANK)) {
		const struct totals *totals = &r->at[RANK];
		bool in_turn = totals->entries > 1 && !side_by_side;

		if (in_turn)
			r->reasons |= REASON_IN_TURN;
		if (side_by_side && totals->entries < processes)
			r->reasons |= REASON_SOME_RANKS;
		if (r->row)
			row_add_rank(import->profile, r->row,
				     (struct rank_time){ rank->number, totals->calls,
							 in_turn ? NAN : totals->ns });
	}
	import->processes_ns = 0;
}

void hl_import_rank(struct hl_import *import, const struct hl_rank *rank)
{
	struct zen_error err;

	import->rank = rank;
	for (size_t i = 0; i < rank->nr_paths && !import->too_many; i++) {
		if (hl_file_read(rank->paths[i], add_process, import, &err))
			continue;
		profile_note(import->profile, ZEN_FLAG_MISSING, "%s.", err.text);
		import->lost = true;
	}
	end_rank(import);
}

void hl_import_lose(struct hl_import *import)
{
	import->lost = true;
}

static bool are_apart(long double less, long double more)
{
	return more - less > fmaxl(APART * more, APART_FLOOR);
}

/* Each thread saw the node. Not the highest reading: the highest of many estimates is too high. */
static struct count node_wide_count(const struct readings *r, bool pooled)
{
	struct count count = pooled ? r->sum : r->longest;

	if (pooled) {
		count_forget(&count, REASON_NODES_UNKNOWN);
		count.rate = (double)r->sum.value / r->sum_ns * 1e9;
		count.per_node = true;
	} else if (are_apart(count.value, r->most)) {
		count_forget(&count, REASON_OVERLAP);
	} else if (are_apart(r->least, r->most) && !(count_share(&count) < 1)) {
		count.reasons |= REASON_OVERLAP;
	}
	return count;
}

static struct count node_count(const struct hl_import *import, const struct region *region,
			       int event, bool pooled)
{
	const struct readings *r = &region->readings[event];
	const struct totals *node = &region->at[NODE];
	struct count count = r->sharing == SHARING_NODE ? node_wide_count(r, pooled) : r->sum;
	bool added = r->sharing == SHARING_THREAD || r->sharing == SHARING_ONCE;

	if (r->sharing == SHARING_LOCAL)
		count_forget(&count, REASON_LOCAL);
	else if (added && import->lost)
		count_forget(&count, REASON_LOST);
	else if (r->sharing == SHARING_THREAD && r->threads < region->threads)
		count_forget(&count, REASON_NOT_EVERYWHERE);
	else if (r->sharing == SHARING_ONCE &&
		 (r->owners < MAX(import->owners[event], 1) || r->owner_calls < node->calls))
		count_forget(&count, REASON_OWNER_MISSED);

	/* Times that differ mix in other phases' traffic, unless each thread saw the same. */
	if (r->sharing != SHARING_THREAD && are_apart(region->least_ns, node->ns) &&
	    (r->sharing == SHARING_ONCE || are_apart(r->least, r->most)))
		count.reasons |= REASON_OVERLAP;
	if (event == EVENT_FLOPS)
		count.rate = (double)count.value / node->ns * 1e9;
	/* Only a run directory shows that such processes were of one run. */
	if (region->reasons & REASON_IN_TURN) {
		count.rate = NAN;
		count.value = added && import->profile->whole_run ? count.value : NAN;
	}
	if (count_share(&count) == 0)
		count_forget(&count, REASON_NO_TURN);
	if (count.value < 0 || count.rate < 0)
		count_forget(&count, REASON_NEGATIVE);
	return count;
}

/* Fills in @row as the node's part of @region. */
static void settle(struct hl_import *import, struct row *row, struct region *region, bool in_turn)
{
	const struct totals *node = &region->at[NODE];

	if (in_turn && node->entries > 1)
		region->reasons |= REASON_IN_TURN;
	row->nr_ranks = node->entries;
	row->calls = region->row ? node->calls : NAN;
	row->ns = node->ns;
	row->reasons = region->reasons | (import->lost ? REASON_LOST : 0);
	for (int i = import->profile->nr_events - 1; i >= 0; i--) {
		enum sharing sharing = region->readings[i].sharing;

		if (sharing)
			*row_edit(row, i) = node_count(import, region, i, row->pooled);
		if (sharing > SHARING_THREAD && node->entries < import->all.at[NODE].entries)
			row->reasons |= REASON_SOME_RANKS;
	}
	row_complete(import->profile, row);
}

/* What is unknown of an outermost region is unknown of them all, but for one too short to see. */
static void pass_up(struct row *all, const struct row *outermost)
{
	for (int i = 0; i < outermost->nr_counts; i++) {
		const struct count *count = &outermost->counts[i];

		if (count->counted && isnan(count->value) && !count->per_node &&
		    count->reasons != REASON_NO_TURN)
			count_forget(row_edit(all, i), count->reasons);
	}
	all->reasons |= outermost->reasons & (REASON_SOME_THREADS | REASON_SOME_RANKS);
}

void hl_import_end_node(struct hl_import *import, struct row *all, bool pooled, bool in_turn)
{
	all->nr_nodes = 1;
	all->pooled = pooled;
	if (import->all.readings)
		settle(import, all, &import->all, in_turn);
	else
		all->reasons = REASON_LOST;

	for (struct region *r = import->entered[NODE]; r; r = r->at[NODE].next) {
		struct row *part;

		if (!r->row)
			continue;
		part = row_new(ROW_REGION, r->row, NULL);
		part->pooled = pooled;
		settle(import, part, r, in_turn);
		row_add_node(r->row, part);
		r->lossy_nodes += import->lost;
		if (!r->row->depth)
			pass_up(all, part);
		row_free(part);
	}
	for (struct region *r; (r = import->entered[NODE]); leave(import, NODE)) {
		free(r->readings);
		r->readings = NULL;
		r->threads = r->reasons = 0;
	}
	import->lossy_nodes += import->lost;
	import->lost = false;
	memset(import->owners, 0, sizeof(import->owners));
}

bool hl_import_finish(struct hl_import *import, struct zen_error *err)
{
	bool too_many = import->too_many;

	for_each_row(row, &import->profile->regions) {
		struct region *region = import->regions[row->number];

		/* A lost rank may have been the only one of its node to enter. */
		if (region->lossy_nodes < import->lossy_nodes)
			row_forget(row, REASON_LOST);
		free(region);
	}
	free(import->regions);
	free(import);
	if (too_many)
		zen_error_set(err, ZEN_ESYSTEM,
			      "the job is past the limit of %d different regions; give a loop's "
			      "passes one name",
			      HL_MAX_REGIONS);
	return !too_many;
}
