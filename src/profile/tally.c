// SPDX-License-Identifier: BSD-3-Clause
#include "profile/tally.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"
#include "profile/visit.h"

/* Other threads' CPU time is negligible below this share of the marking threads'. */
#define NEGLIGIBLE 0.1

/* The levels at which calls are gathered, each with a list of the regions that it entered. */
enum level {
	THREAD,
	PROCESS,
	RANK,
	NODE,
	LEVELS
};

struct place {
	struct region *parent;
	const char *name;
};

/* The root stands for all of the outermost regions together. */
struct region {
	struct place place; /* first, as the key of the index */
	struct region *first_child, *last_child, *sibling;
	struct sheet_row *row; /* the job's */
	unsigned lossy_nodes;  /* that entered it, and had lost ranks */

	bool entered[LEVELS];
	struct region *next[LEVELS];
	struct stay stay;   /* of the present thread */
	unsigned threads;   /* of the present process, */
	double busy_ns;	    /* and their CPU time */
	unsigned processes; /* of the present rank */
	struct visit visit; /* of the present node */

	struct region *home; /* see home_of() */
	unsigned long home_process;
};

struct tally {
	struct sheet *sheet;
	struct region root;
	void *index; /* of the regions, for tsearch() */
	size_t regions;
	struct region *entered[LEVELS];
	struct region *leader; /* PROCESS's list, as it was after the first thread */
	const struct rank_files *rank;
	double process_ns,
		rank_ns; /* in regions: its longest thread's, and their sum for the rank */
	unsigned long processes;
	struct recipe recipe;
	struct node_facts node;
	unsigned lossy_nodes;
	struct sheet_row *scratch;
};

struct tally *tally_new(struct sheet *sheet)
{
	struct tally *tally = or_die(calloc(1, sizeof(*tally)));

	tally->sheet = sheet;
	tally->scratch = sheet_row_new(NULL);
	return tally;
}

static int compare_regions(const void *a, const void *b)
{
	const struct place *x = a, *y = b;

	if (x->parent != y->parent)
		return (uintptr_t)x->parent < (uintptr_t)y->parent ? -1 : 1;
	return strcmp(x->name, y->name);
}

/* Finds or makes it. Past the limit, where the report is refused, any region will do. */
static struct region *region_in(struct tally *tally, struct region *parent, const char *name)
{
	struct place place = { parent, name };
	struct region **found = tfind(&place, &tally->index, compare_regions), *region;

	if (found)
		return *found;
	if (++tally->regions > TALLY_MAX_REGIONS)
		return tally->root.first_child;

	region = or_die(calloc(1, sizeof(*region)));
	region->row = sheet_row_new(text_new("%s", name));
	region->place = (struct place){ parent, region->row->name };
	region->row->parent = parent->row;
	region->row->depth = parent->row ? parent->row->depth + 1 : 0;
	*(parent->last_child ? &parent->last_child->sibling : &parent->first_child) = region;
	parent->last_child = region;
	or_die(tsearch(region, &tally->index, compare_regions));
	return region;
}

static void enter(struct tally *tally, struct region *region, enum level level)
{
	if (region->entered[level])
		return;
	region->entered[level] = true;
	region->next[level] = tally->entered[level];
	tally->entered[level] = region;
}

/* Takes a region off @level's list, or returns NULL. */
static struct region *leave(struct tally *tally, enum level level)
{
	struct region *region = tally->entered[level];

	if (region) {
		region->entered[level] = false;
		tally->entered[level] = region->next[level];
	}
	return region;
}

/*
 * PAPI_hl nests regions within a thread. So "spmv" in a parallel section of "solve" is outermost in
 * all threads but the one that marked "solve". It joins that thread's "spmv", if there is just one.
 */
static struct region *home_of(struct tally *tally, struct region *outermost)
{
	unsigned namesakes = 0;

	if (outermost->home_process == tally->processes)
		return outermost->home;
	outermost->home_process = tally->processes;
	for (struct region *r = tally->leader; r && !outermost->entered[PROCESS];
	     r = r->next[PROCESS]) {
		if (r->row && strcmp(r->place.name, outermost->place.name) == 0) {
			outermost->home = r;
			namesakes++;
		}
	}
	if (namesakes != 1)
		outermost->home = outermost;
	return outermost->home;
}

static void add_call(struct tally *tally, struct region *region, const struct hl_call *call)
{
	const struct recipe *recipe = &tally->recipe;
	struct stay *stay = &region->stay;

	if (!region->entered[THREAD])
		memset(stay, 0, sizeof(*stay));
	enter(tally, region, THREAD);
	stay->calls++;
	stay->ns += (double)call->ns;
	for (size_t i = 0; i < recipe->terms; i++) {
		const struct term *t = &recipe->term[i];

		stay->value[t->slot] += (long double)call->count[t->event] * t->weight;
		if (t->enabled != NO_EVENT)
			stay->time[i].enabled += (double)call->count[t->enabled];
		if (t->running != NO_EVENT)
			stay->time[i].running += (double)call->count[t->running];
	}
}

/* Which :once slots a thread owns, by what it counted in @all of its regions. */
static uint64_t owned_slots(const struct recipe *recipe, const struct stay *all)
{
	uint64_t owns = 0, unsure = 0;

	for (size_t i = 0; i < recipe->terms; i++) {
		enum slot slot = recipe->term[i].slot;

		if (recipe->sharing[slot] != SHARING_ONCE)
			continue;
		if (all->value[slot] != 0 || all->time[i].enabled > 0)
			owns |= UINT64_C(1) << slot;
		else if (!recipe->timed[slot])
			unsure |= UINT64_C(1) << slot;
	}
	/* Without :time events, an owner's 0 looks like anyone's, but for its component's others.
	 */
	return owns | (owns & recipe->of_l3 ? unsure & recipe->of_l3 : 0) |
	       (owns & ~recipe->of_l3 ? unsure & ~recipe->of_l3 : 0);
}

static void add_thread(struct tally *tally, const struct hl_thread *thread)
{
	struct region **of_call, *region;
	uint64_t owns;

	if (!thread->calls)
		return;
	of_call = or_die(calloc(thread->calls, sizeof(struct region *)));
	for (size_t i = 0; i < thread->calls; i++) {
		const struct hl_call *call = &thread->call[i];

		region = region_in(tally, call->depth ? of_call[call->parent] : &tally->root,
				   call->name);
		if (!call->depth) {
			region = tally->leader ? home_of(tally, region) : region;
			add_call(tally, &tally->root, call);
		}
		add_call(tally, region, call);
		of_call[i] = region;
	}
	free(of_call);

	tally->process_ns = fmax(tally->process_ns, tally->root.stay.ns);
	owns = owned_slots(&tally->recipe, &tally->root.stay);
	for (int slot = 0; slot < SLOTS; slot++)
		tally->node.owners[slot] += (unsigned)(owns >> slot & 1);
	while ((region = leave(tally, THREAD))) {
		const struct stay *stay = &region->stay;

		visit_add(&region->visit, stay, &tally->recipe, owns);
		enter(tally, region, PROCESS);
		region->threads++;
		region->busy_ns += tally->recipe.sharing[SLOT_THREAD_NS]
					   ? (double)stay->value[SLOT_THREAD_NS]
					   : stay->ns;
	}
}

/* The CPU time of threads that marked nothing; NAN if it is not known. */
static double unmarked_ns(const struct tally *tally)
{
	const struct rank_usage *usage = tally->rank->usage;
	const struct region *root = &tally->root;
	/* Without its own clock, a marking thread may have slept while another worked. */
	double known = tally->recipe.sharing[SLOT_THREAD_NS] ? root->busy_ns : 0, outside;

	/* Less than the marking threads' own is another process's, such as a container's client. */
	if (!usage || usage->cpu_ns < known / 2)
		return root->threads == 1 ? NAN : 0;
	/* With one marking thread, the others' is what neither it nor the first thread used. */
	if (root->threads == 1)
		return usage->cpu_ns - fmax(usage->main_cpu_ns, known);
	/* Several are a team, whose members may spin between regions. Only the excess counts. */
	outside = fmax(usage->wall_ns * root->threads - root->busy_ns, 0);
	return fmax(usage->cpu_ns - root->busy_ns - outside, 0);
}

static void end_process(struct tally *tally)
{
	const struct rank_usage *usage = tally->rank->usage;
	unsigned threads = tally->root.threads;
	double unmarked = unmarked_ns(tally);
	bool team_incomplete = usage && threads > 1 && usage->omp_threads > threads;
	struct region *region;

	while ((region = leave(tally, PROCESS))) {
		struct visit *visit = &region->visit;

		enter(tally, region, RANK);
		region->processes++;
		if (region->threads < threads || team_incomplete ||
		    unmarked > NEGLIGIBLE * region->busy_ns)
			visit->remarks |= REMARK_BIT(SOME_THREADS);
		else if (isnan(unmarked))
			visit->remarks |= REMARK_BIT(THREADS_UNKNOWN);
		region->threads = 0;
		region->busy_ns = 0;
	}
	tally->rank_ns += tally->process_ns;
	tally->process_ns = 0;
}

/* PAPI_hl does not say when a process ran. Only times that do not fit end to end settle it. */
static void end_rank(struct tally *tally)
{
	const struct rank_usage *usage = tally->rank->usage;
	bool side_by_side = usage && tally->rank_ns > usage->wall_ns;
	unsigned processes = tally->root.processes;
	struct region *region;

	tally->node.ranks += processes > 0;
	if (processes > 1)
		sheet_note_once(tally->sheet, "processes",
				text_new("Several processes marked regions as one rank. If one was "
					 "forked from another, it repeats that one's earlier "
					 "regions."));
	while ((region = leave(tally, RANK))) {
		enter(tally, region, NODE);
		region->visit.ranks++;
		region->visit.in_turn |= region->processes > 1 && !side_by_side;
		if (side_by_side && region->processes < processes)
			region->visit.remarks |= REMARK_BIT(SOME_RANKS);
		region->processes = 0;
	}
	tally->rank_ns = 0;
}

static void add_process(const struct hl_process *process, void *context)
{
	struct tally *tally = context;
	size_t first = 0;

	if (!tally->sheet->processor && process->processor)
		tally->sheet->processor = text_new("%s", process->processor);
	recipe_make(&tally->recipe, tally->sheet, process, tally->rank->described);
	tally->processes++;

	for (size_t i = 1; i < process->threads; i++)
		if (process->thread[i].depth > process->thread[first].depth)
			first = i;
	tally->leader = NULL;
	add_thread(tally, &process->thread[first]);
	tally->leader = tally->entered[PROCESS];
	for (size_t i = 0; i < process->threads; i++)
		if (i != first)
			add_thread(tally, &process->thread[i]);
	end_process(tally);
}

void tally_rank(struct tally *tally, const struct rank_files *rank)
{
	struct zen_error err;

	tally->rank = rank;
	for (size_t i = 0; i < rank->count && tally->regions <= TALLY_MAX_REGIONS; i++) {
		if (hl_file_read(rank->path[i], add_process, tally, &err))
			continue;
		notes_append(&tally->sheet->notes, "unreadable", text_new("%s.", err.text), NULL);
		tally_lose(tally);
	}
	end_rank(tally);
}

void tally_lose(struct tally *tally)
{
	tally->node.lost = true;
}

void tally_had_waves(struct tally *tally)
{
	tally->node.waves = true;
}

/* What is unknown of an outermost region is unknown of them all. */
static void pass_up(struct sheet_row *all, const struct sheet_row *outermost)
{
	for (int slot = 0; slot < SLOTS; slot++) {
		const struct sum *sum = &outermost->sum[slot];

		if (sum->counted && isnan(sum->value) && !sum->per_node &&
		    sum->remarks != REMARK_BIT(NO_TURN)) {
			all->sum[slot].value = NAN;
			all->sum[slot].rate = NAN;
			all->sum[slot].remarks |= sum->remarks;
		}
	}
	all->remarks |= outermost->remarks & (REMARK_BIT(SOME_THREADS) | REMARK_BIT(SOME_RANKS));
}

struct sheet_row *tally_end_node(struct tally *tally, char *name, bool pooled)
{
	struct sheet_row *all = sheet_row_new(name), *row = tally->scratch;
	struct region *region;

	tally->node.pooled = pooled;
	if (tally->root.entered[NODE]) {
		visit_settle(all, &tally->root.visit, &tally->node);
		sheet_complete(tally->sheet, all);
		all->calls = NAN;
	} else {
		all->nodes = 1;
		all->remarks = REMARK_BIT(LOST);
	}
	while ((region = leave(tally, NODE))) {
		if (region->row) {
			visit_settle(row, &region->visit, &tally->node);
			sheet_complete(tally->sheet, row);
			sheet_row_add(region->row, row);
			region->lossy_nodes += tally->node.lost;
			if (!region->row->depth)
				pass_up(all, row);
		}
		memset(&region->visit, 0, sizeof(region->visit));
	}
	tally->lossy_nodes += tally->node.lost;
	tally->node = (struct node_facts){ 0 };
	return all;
}

/* The next in the order of the table. */
static struct region *after(const struct region *region)
{
	if (region->first_child)
		return region->first_child;
	while (region && !region->sibling)
		region = region->place.parent;
	return region ? region->sibling : NULL;
}

bool tally_finish(struct tally *tally, struct zen_error *err)
{
	bool fine = tally->regions <= TALLY_MAX_REGIONS;

	for (struct region *region = after(&tally->root); region; region = after(region)) {
		struct sheet_row *row = region->row;

		/* A lost rank may have been the only one of its node to enter. */
		if (region->lossy_nodes < tally->lossy_nodes) {
			row->remarks |= REMARK_BIT(LOST);
			for (int slot = 0; slot < SLOTS; slot++)
				sum_forget(&row->sum[slot], REMARK_LOST);
		}
		if (row->nodes)
			sheet_append(&tally->sheet->regions, row);
		else
			sheet_row_free(row); /* its calls went to a namesake */
	}
	tdestroy(tally->index, free);
	sheet_row_free(tally->scratch);
	free(tally);
	return fine || !zen_fail(err, ZEN_ESYSTEM,
				 "the job is past the limit of %d different regions; give a loop's "
				 "passes one name",
				 TALLY_MAX_REGIONS);
}
