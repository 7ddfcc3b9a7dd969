// SPDX-License-Identifier: BSD-3-Clause
#include "job/region_threads.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "machine/sysfs.h"
#include "util/util.h"

#define SNAPSHOT_TRIES 200

/* The scheduler's sum for a running thread grows only at its ticks, 100 a second at least. */
#define LONGEST_TICK_NS (12 * NS_PER_MS)

/* A cell as far as it has been taken. It lies in the tracker's copy of the arena. */
struct sums {
	uint64_t calls, visits, ns, counted_visits, counted_ns, waited_ns, borrowed;
	uint64_t terms[MAX_TERMS];
};

#define SUMS_HEAD offsetof(struct sums, terms)
_Static_assert(SUMS_HEAD == sizeof(struct cell), "struct sums follows struct cell");

/* A thread's present visit, with the cell that it will go into. */
struct snapshot {
	unsigned sequence;
	bool whole; /* it was not caught in the middle of a step */
	bool counting, parked;
	uint32_t path;
	uint64_t since, now;
	uint64_t terms[MAX_TERMS];
	struct sums sums;
};

struct tracked {
	struct thread_id id, leader;
	struct slot *slot;
	uint32_t lane;
	bool fresh, dead, superseded;
	unsigned sequence;
	double given[MAX_TERMS];
	uint64_t cpu_ns, cpu_grew_at; /* from /proc */
	size_t first, end;	      /* its visits */
};

struct tracker {
	struct table *table;
	struct thread_groups *groups;
	uint64_t *taken; /* like the arena */
	struct lessons lessons;
	uint64_t collected_at;

	struct tracked by_slot[MAX_SLOTS];
	struct tracked *threads[MAX_SLOTS]; /* by serial, so each is after its leader */
	size_t nr_threads;
	struct {
		uint32_t rank;
		uint64_t free_from;
	} * lanes;
	uint32_t nr_lanes;
	double cpu_ns;
	bool left_open[NR_PATH_IDS];
};

#define for_each_thread(thread, tracker)                         \
	for (struct tracked **at_ = (tracker)->threads, *thread; \
	     at_ < (tracker)->threads + (tracker)->nr_threads && (thread = *at_); at_++)

#define for_each_bit(bit, word)                                                                  \
	for (uint64_t left_ = (word), bit; left_ && (bit = (uint64_t)__builtin_ctzll(left_), 1); \
	     left_ &= left_ - 1)

struct tracker *tracker_new(struct thread_groups *groups)
{
	struct tracker *tracker = or_die(calloc(1, sizeof(*tracker)));

	tracker->groups = groups;
	tracker->lessons.table = tracker->table = groups->table;
	tracker->taken = or_die(calloc(ARENA_WORDS, sizeof(*tracker->taken)));
	tracker->collected_at = table_now();
	return tracker;
}

void tracker_delete(struct tracker *tracker)
{
	lessons_free(&tracker->lessons);
	free(tracker->taken);
	free(tracker->lanes);
	free(tracker);
}

static int by_serial(const void *a, const void *b)
{
	const struct tracked *const *x = a, *const *y = b;

	return (int32_t)((*x)->id.serial - (*y)->id.serial);
}

/* A static program may start others that load the recorder, and its group would count them too. */
static void supersede_whole_rank(struct tracker *tracker, const struct slot *slot)
{
	for_each_thread(thread, tracker)
	{
		if (thread->slot->whole_rank && thread->slot != slot &&
		    thread->slot->rank == slot->rank) {
			thread->superseded = true;
			groups_drop(tracker->groups, thread->id.slot);
		}
	}
}

static void find_new_threads(struct tracker *tracker)
{
	struct table *table = tracker->table;
	uint32_t nr_slots = MIN(table->nr_slots, MAX_SLOTS);
	size_t known = tracker->nr_threads;

	for (uint32_t i = 0; i < nr_slots; i++) {
		struct tracked *thread = &tracker->by_slot[i];
		struct slot *slot = &table->slots[i];

		if (thread->slot || table->slot_states[i] != SLOT_LIVE)
			continue;
		*thread = (struct tracked){ .id = { i, slot->serial },
					    .leader = slot->leader,
					    .slot = slot,
					    .fresh = true,
					    .cpu_ns = slot->began_cpu_ns };
		tracker->threads[tracker->nr_threads++] = thread;
		if (slot->pid == slot->tid)
			supersede_whole_rank(tracker, slot);
	}
	if (tracker->nr_threads == known)
		return;
	qsort(tracker->threads, tracker->nr_threads, sizeof(void *), by_serial);
	groups_receive(tracker->groups);
}

void tracker_watch(struct tracker *tracker)
{
	find_new_threads(tracker);
	for_each_thread(thread, tracker)
	{
		struct slot *slot = thread->slot;
		int state = thread->dead ? EBUSY : pthread_mutex_trylock(&slot->alive);

		if (state == EBUSY)
			continue;
		if (!state || state == EOWNERDEAD)
			pthread_mutex_unlock(&slot->alive);
		thread->dead = true;
		if (!slot->ended)
			slot->ended = table_now();
	}
}

static void copy_cell(struct sums *sums, const struct cell *cell, const struct table *table)
{
	const _Atomic uint64_t *from = &cell->calls;
	uint64_t words[sizeof(*sums) / sizeof(uint64_t)];

	for (size_t i = 0; i < cell_words(table); i++)
		words[i] = zen_peek(from[i]);
	memcpy(sums, words, cell_words(table) * sizeof(*words));
}

static struct cell *cell_of(struct tracker *tracker, struct slot *slot, uint32_t path)
{
	struct page *page = slot_page(tracker->table, slot, path / CELLS_PER_PAGE);

	return page ? page_cell(tracker->table, page, path) : NULL;
}

static struct sums *taken_of(struct tracker *tracker, const struct cell *cell)
{
	return (struct sums *)&tracker->taken[(const uint64_t *)cell - tracker->table->arena];
}

static void take_snapshot(struct snapshot *snapshot, struct tracker *tracker,
			  const struct tracked *thread)
{
	struct slot *slot = thread->slot;

	snapshot->whole = false;
	for (unsigned i = 0; i < SNAPSHOT_TRIES && !snapshot->whole; i++) {
		const struct cell *cell;

		snapshot->sequence = slot->sequence;
		snapshot->path = zen_peek(slot->path) % NR_PATH_IDS;
		snapshot->counting = zen_peek(slot->counting);
		snapshot->parked = zen_peek(slot->parked);
		snapshot->since = zen_peek(slot->since);
		snapshot->now = thread->dead ? slot->ended : table_now();
		for (unsigned t = 0; t < perf_terms(tracker->table); t++)
			snapshot->terms[t] = zen_peek(slot->terms[t]);
		cell = cell_of(tracker, slot, snapshot->path);
		if (cell)
			copy_cell(&snapshot->sums, cell, tracker->table);
		atomic_thread_fence(memory_order_acquire);
		snapshot->whole = cell && snapshot->sequence % 2 == 0 &&
				  snapshot->sequence == zen_peek(slot->sequence);
	}
}

static uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

/* Adds the present visit to its cell, as if it ended now. @terms is NULL if they are not known. */
static void close_visit(struct snapshot *snapshot, const uint64_t *terms, unsigned nr_terms)
{
	uint64_t ns = excess(snapshot->now, snapshot->since);

	snapshot->sums.ns += ns;
	if (!snapshot->counting)
		return;
	snapshot->sums.counted_ns += ns;
	for (unsigned t = 0; terms && t < nr_terms; t++)
		snapshot->sums.terms[t] += excess(terms[t], snapshot->terms[t]);
}

/* What has been taken may be ahead of a cell, by a visit that had not ended. */
static double take(uint64_t *taken, uint64_t now)
{
	uint64_t gain = excess(now, *taken);

	*taken += gain;
	return (double)gain;
}

static void take_cell(struct tracker *tracker, struct visits *visits, const struct tracked *thread,
		      uint32_t path, const struct snapshot *snapshot)
{
	const struct cell *cell = cell_of(tracker, thread->slot, path);
	bool present = path == snapshot->path && !snapshot->parked;
	struct visit visit = { .path = path, .common = path, .rank = thread->slot->rank };
	struct sums now, *taken;
	bool counts = false;
	double nr_visits;

	if (!cell)
		return;
	taken = taken_of(tracker, cell);
	if (path == snapshot->path && snapshot->whole)
		now = snapshot->sums;
	else
		copy_cell(&now, cell, tracker->table);

	visit.lane = thread->lane;
	visit.borrowed = now.borrowed || path == PATH_FOLLOW;
	visit.calls = take(&taken->calls, now.calls);
	visit.ns = take(&taken->ns, now.ns);
	visit.waited_ns = take(&taken->waited_ns, now.waited_ns);
	visit.counted = take(&taken->counted_visits, now.counted_visits);
	visit.counted_ns = take(&taken->counted_ns, now.counted_ns);
	nr_visits = take(&taken->visits, now.visits);
	for (unsigned t = 0; t < all_terms(tracker->table); t++) {
		visit.terms[t] = take(&taken->terms[t], now.terms[t]);
		counts |= visit.terms[t] > 0;
	}
	if (nr_visits || present)
		visit.ns = MAX(visit.ns, 1);
	visit.uncounted = MAX(nr_visits - visit.counted, 0);
	if (visit.uncounted || (present && !snapshot->counting))
		visit.uncounted_ns = MAX(visit.ns - visit.counted_ns, 1);
	if (visit.ns || visit.calls || visit.waited_ns || counts)
		visits_add(visits, &visit);
}

/*
 * The thread looks at a dirty bit with no fence, so it may miss that the bit was just cleared. That
 * matters only for the cell that it is in, whose bit is set again here.
 */
static void take_cells(struct tracker *tracker, struct visits *visits, const struct tracked *thread,
		       const struct snapshot *snapshot)
{
	uint32_t present = snapshot->path / CELLS_PER_PAGE;
	struct slot *slot = thread->slot;

	for (uint32_t word = 0; word < NR_PAGES / 64; word++) {
		uint64_t keep = word == present / 64 ? UINT64_C(1) << present % 64 : 0;

		if (!keep && !zen_peek(slot->dirty[word]))
			continue;
		for_each_bit(bit, atomic_exchange(&slot->dirty[word], keep) | keep)
		{
			uint32_t index = 64 * word + (uint32_t)bit;
			struct page *page = slot_page(tracker->table, slot, index);
			uint64_t cells = 0;

			if (index == present)
				cells = UINT64_C(1) << snapshot->path % CELLS_PER_PAGE;
			if (page)
				cells |= atomic_exchange(&page->dirty, cells);
			for (; cells; cells &= cells - 1)
				take_cell(tracker, visits, thread,
					  index * CELLS_PER_PAGE + (uint32_t)__builtin_ctzll(cells),
					  snapshot);
		}
	}
}

static bool read_task_file(const struct slot *slot, const char *file, char *text, size_t size)
{
	const struct zen_sysfs here = { 0 };
	struct zen_error ignored;

	return !zen_sysfs_text(&here, text, size, &ignored, "proc/%d/task/%d/%s", slot->pid,
			       slot->tid, file);
}

/* Where perf is denied, or a thread's group did not reach us. Returns what it has gained. */
static double cpu_ns_from_proc(struct tracked *thread, uint64_t now, uint64_t interval)
{
	const struct slot *slot = thread->slot;
	char text[2048];
	double gain;

	if (slot->ended_cpu_ns)
		return take(&thread->cpu_ns, slot->ended_cpu_ns);
	if (thread->dead || !read_task_file(slot, "schedstat", text, sizeof(text)))
		return now - thread->cpu_grew_at < interval + LONGEST_TICK_NS || thread->fresh
			       ? (double)MIN(interval, now - slot->began)
			       : 0;
	gain = take(&thread->cpu_ns, strtoull(text, NULL, 10));
	if (gain)
		thread->cpu_grew_at = now;
	else if (now - thread->cpu_grew_at < LONGEST_TICK_NS &&
		 read_task_file(slot, "stat", text, sizeof(text)) && strstr(text, ") R "))
		gain = (double)take(&thread->cpu_ns, thread->cpu_ns + interval);
	return gain;
}

/* The group is read first, so all of it that the thread has counted is in the cells by then. */
static void take_thread(struct tracker *tracker, struct visits *visits, struct tracked *thread,
			uint64_t interval)
{
	unsigned nr_terms = perf_terms(tracker->table);
	double rest[MAX_TERMS] = { 0 }, cpu_ns = thread->given[TERM_CPU_NS];
	struct snapshot snapshot = { 0 };
	uint64_t terms[MAX_TERMS];
	bool read = groups_read(tracker->groups, thread->id, terms);
	size_t stays = 0;
	bool ran;

	take_snapshot(&snapshot, tracker, thread);
	if (!read || (snapshot.parked && snapshot.counting))
		memcpy(terms, snapshot.terms, sizeof(terms));
	if (snapshot.whole && !snapshot.parked)
		close_visit(&snapshot, read ? terms : NULL, nr_terms);
	take_cells(tracker, visits, thread, &snapshot);

	for (size_t i = thread->first; i < visits->count; i++) {
		stays += visits->visit[i].ns > 0;
		for (unsigned t = 0; t < nr_terms; t++)
			thread->given[t] += visits->visit[i].terms[t];
	}
	for (unsigned t = 0; t < nr_terms && (snapshot.whole || thread->dead); t++)
		rest[t] = MAX((double)terms[t] - thread->given[t], 0);
	if (!read && !snapshot.terms[TERM_CPU_NS])
		rest[TERM_CPU_NS] = cpu_ns_from_proc(thread, snapshot.now, interval);
	if (visits_divide(visits, thread->first, &tracker->lessons, rest))
		for (unsigned t = 0; t < nr_terms; t++)
			thread->given[t] += rest[t];

	ran = thread->given[TERM_CPU_NS] > cpu_ns || snapshot.sequence != thread->sequence ||
	      (!read && snapshot.terms[TERM_CPU_NS]);
	thread->sequence = snapshot.sequence;
	tracker->cpu_ns += thread->given[TERM_CPU_NS] - cpu_ns;
	for (size_t i = thread->first; i < visits->count; i++) {
		visits->visit[i].ran = ran;
		visits->visit[i].sole = stays == 1;
	}
}

static struct tracked *leader_of(struct tracker *tracker, const struct tracked *thread)
{
	struct tracked *leader = &tracker->by_slot[thread->leader.slot % MAX_SLOTS];

	return leader->slot && leader->id.serial == thread->leader.serial &&
			       (int32_t)(leader->id.serial - thread->id.serial) < 0
		       ? leader
		       : NULL;
}

/* A worker that marks regions itself says where it is, and follows nobody within a section. */
static void follow_leader(struct tracker *tracker, struct visits *visits,
			  const struct tracked *thread)
{
	const struct tracked *leader = leader_of(tracker, thread);
	size_t end = visits->count;

	for (size_t i = thread->first; i < end; i++) {
		const struct visit *visit = &visits->visit[i];

		if (visit->path == PATH_FOLLOW || (visit->borrowed && !thread->slot->marks))
			visits_follow(visits, i, leader ? leader->first : 0,
				      leader ? leader->end : 0, tracker->table);
	}
}

/* A thread that began after another of its rank ended adds its calls and time to that one's. */
static uint32_t choose_lane(struct tracker *tracker, const struct slot *slot)
{
	uint32_t lane = 0;

	while (lane < tracker->nr_lanes && (tracker->lanes[lane].rank != slot->rank ||
					    tracker->lanes[lane].free_from > slot->began))
		lane++;
	if (lane == tracker->nr_lanes) {
		tracker->lanes = or_die(
			reallocarray(tracker->lanes, ++tracker->nr_lanes, sizeof(*tracker->lanes)));
		tracker->lanes[lane].rank = slot->rank;
	}
	return lane;
}

static void note_open_marks(struct tracker *tracker, const struct slot *slot)
{
	const struct table *table = tracker->table;
	uint32_t path = slot->path % NR_PATH_IDS;

	for (unsigned open = slot->open_marks; open && path; path = path_parent(table, path)) {
		if (!(name_flags(table, path_name(table, path)) & NAME_FUNCTION)) {
			tracker->left_open[path] = true;
			open--;
		}
	}
}

/* The slot's next thread goes on from its cells, which lack the last visit. */
static void retire(struct tracker *tracker, struct tracked *thread)
{
	struct slot *slot = thread->slot;
	const struct cell *last = cell_of(tracker, slot, slot->path % NR_PATH_IDS);

	if (last)
		copy_cell(taken_of(tracker, last), last, tracker->table);
	note_open_marks(tracker, slot);
	groups_drop(tracker->groups, thread->id.slot);
	thread->slot = NULL;
	tracker->table->slot_states[thread->id.slot] = SLOT_FREE;
}

static void retire_dead(struct tracker *tracker)
{
	size_t kept = 0;

	for_each_thread(thread, tracker)
	{
		const struct tracked *leader = leader_of(tracker, thread);

		if (leader && leader->dead)
			thread->leader = leader->leader;
	}
	for_each_thread(thread, tracker)
	{
		if (thread->dead)
			retire(tracker, thread);
		else
			tracker->threads[kept++] = thread;
	}
	tracker->nr_threads = kept;
}

void tracker_collect(struct tracker *tracker, struct visits *visits)
{
	uint64_t now = table_now();

	visits->count = 0;
	tracker_watch(tracker);
	for_each_thread(thread, tracker)
	{
		if (thread->fresh) {
			thread->lane = choose_lane(tracker, thread->slot);
			tracker->cpu_ns += (double)thread->slot->began_cpu_ns;
		}
		tracker->lanes[thread->lane].free_from =
			thread->dead ? thread->slot->ended : UINT64_MAX;
		thread->first = visits->count;
		if (!thread->superseded) {
			take_thread(tracker, visits, thread, now - tracker->collected_at);
			follow_leader(tracker, visits, thread);
		}
		thread->end = visits->count;
		thread->fresh = false;
	}
	retire_dead(tracker);
	tracker->collected_at = now;
}

static void add_latecomer(struct tracker *tracker, struct visits *visits,
			  const struct tracked *thread, uint32_t path)
{
	struct slot *slot = thread->slot;
	const struct cell *cell = cell_of(tracker, slot, path);
	bool present = path == zen_peek(slot->path) && !zen_peek(slot->parked);

	if (path != PATH_FOLLOW &&
	    (present || zen_peek(cell->visits) > taken_of(tracker, cell)->visits))
		visits_add(visits, &(struct visit){ .path = path,
						    .common = path,
						    .rank = thread->slot->rank,
						    .lane = thread->lane,
						    .borrowed = true,
						    .ran = true,
						    .ns = 1 });
}

void tracker_add_latecomers(struct tracker *tracker, struct visits *visits)
{
	for_each_thread(thread, tracker)
	{
		struct slot *slot = thread->slot;

		if (slot->sequence == thread->sequence)
			continue;
		for (uint32_t index = 0; index < NR_PAGES; index++) {
			struct page *page = zen_peek(slot->dirty[index / 64]) >> index % 64 & 1
						    ? slot_page(tracker->table, slot, index)
						    : NULL;

			for_each_bit(bit, page ? zen_peek(page->dirty) : 0) add_latecomer(
				tracker, visits, thread, index * CELLS_PER_PAGE + (uint32_t)bit);
		}
	}
}

bool tracker_left_open(const struct tracker *tracker, uint32_t path)
{
	return tracker->left_open[path];
}

double tracker_cpu_ns(const struct tracker *tracker)
{
	return tracker->cpu_ns;
}
