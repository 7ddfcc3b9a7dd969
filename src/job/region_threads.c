// SPDX-License-Identifier: BSD-3-Clause
#include "job/region_threads.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "machine/sysfs.h"
#include "util/util.h"
#include "job/region_cells.h"

/* The scheduler's sum for a running thread grows only at its ticks, 100 a second at least. */
#define LONGEST_TICK_NS (12 * NS_PER_MS)

struct tracked {
	struct thread_id id, leader;
	struct slot *slot;
	uint32_t lane;
	bool fresh, dead, superseded;
	unsigned sequence;
	double given[MAX_COUNTS];
	uint64_t cpu_ns, cpu_grew_at; /* from /proc */
	size_t first, end;	      /* its deltas */
};

struct tracker {
	struct table *table;
	struct thread_groups *groups;
	struct cell_reader cells;
	struct calibrations calibrations;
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

struct tracker *tracker_new(struct thread_groups *groups)
{
	struct tracker *tracker = or_die(calloc(1, sizeof(*tracker)));

	tracker->cells =
		(struct cell_reader){ groups->table, calloc(ARENA_WORDS, sizeof(uint64_t)) };
	if (!tracker->cells.taken) {
		free(tracker);
		return NULL;
	}
	tracker->groups = groups;
	tracker->calibrations.table = tracker->table = groups->table;
	tracker->collected_at = table_now();
	return tracker;
}

void tracker_delete(struct tracker *tracker)
{
	calibrations_free(&tracker->calibrations);
	free(tracker->cells.taken);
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
	for_each_thread(thread, tracker) {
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
	if (tracker->nr_threads > known)
		qsort(tracker->threads, tracker->nr_threads, sizeof(void *), by_serial);
	groups_receive(tracker->groups);
}

void tracker_watch(struct tracker *tracker)
{
	find_new_threads(tracker);
	for_each_thread(thread, tracker) {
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

static bool read_task_file(const struct slot *slot, const char *file, char *text, size_t size)
{
	const struct zen_sysfs here = { 0 };
	struct zen_error ignored;

	return !zen_sysfs_text(&here, text, size, &ignored, "proc/%d/task/%d/%s", slot->pid,
			       slot->tid, file);
}

/*
 * The CPU time in the last @interval, where perf is denied or a thread's group did not reach us.
 * A thread that has vanished is taken to have gone on as it was.
 */
static double cpu_ns_from_proc(struct tracked *thread, uint64_t now, uint64_t interval)
{
	const struct slot *slot = thread->slot;
	uint64_t before = thread->cpu_ns, since_grown = now - thread->cpu_grew_at;
	char text[2048];

	if (slot->ended_cpu_ns)
		thread->cpu_ns = MAX(before, slot->ended_cpu_ns);
	else if (!thread->dead && read_task_file(slot, "schedstat", text, sizeof(text)))
		thread->cpu_ns = MAX(before, (uint64_t)strtoull(text, NULL, 10));
	else if (thread->fresh || since_grown < interval + LONGEST_TICK_NS)
		thread->cpu_ns += MIN(interval, now - slot->began);

	if (thread->cpu_ns > before)
		thread->cpu_grew_at = now;
	else if (since_grown < LONGEST_TICK_NS &&
		 read_task_file(slot, "stat", text, sizeof(text)) && strstr(text, ") R "))
		thread->cpu_ns += interval;
	return (double)(thread->cpu_ns - before);
}

/* The group is read first, so all of it that the thread has counted is in the cells by then. */
static void take_thread(struct tracker *tracker, struct path_deltas *deltas, struct tracked *thread,
			uint64_t interval)
{
	unsigned nr_counts = nr_perf_counts(tracker->table);
	double rest[MAX_COUNTS] = { 0 }, cpu_ns = thread->given[COUNT_CPU_NS];
	struct snapshot snapshot = { 0 };
	uint64_t counts[MAX_COUNTS];
	bool read = groups_read(tracker->groups, thread->id, counts);
	size_t stays = 0;
	bool ran;

	cells_snapshot(&tracker->cells, thread->slot, thread->dead, &snapshot);
	if (!read || (snapshot.counting && (snapshot.waiting || !snapshot.whole)))
		memcpy(counts, snapshot.counts, sizeof(counts));
	if (snapshot.whole && !snapshot.waiting)
		snapshot_close_segment(&snapshot, read ? counts : NULL, nr_counts);
	cells_take(&tracker->cells, deltas, &snapshot);

	for (size_t i = thread->first; i < deltas->count; i++) {
		stays += deltas->items[i].ns > 0;
		for (unsigned t = 0; t < nr_counts; t++)
			thread->given[t] += deltas->items[i].counts[t];
	}
	for (unsigned t = 0; t < nr_counts; t++)
		rest[t] = MAX((double)counts[t] - thread->given[t], 0);
	if (!read && !snapshot.counts[COUNT_CPU_NS])
		rest[COUNT_CPU_NS] = cpu_ns_from_proc(thread, snapshot.now, interval);
	if (deltas_divide(deltas, thread->first, &tracker->calibrations, rest))
		for (unsigned t = 0; t < nr_counts; t++)
			thread->given[t] += rest[t];

	ran = thread->given[COUNT_CPU_NS] > cpu_ns || snapshot.sequence != thread->sequence ||
	      (!read && snapshot.counts[COUNT_CPU_NS]);
	thread->sequence = snapshot.sequence;
	tracker->cpu_ns += thread->given[COUNT_CPU_NS] - cpu_ns;
	for (size_t i = thread->first; i < deltas->count; i++) {
		deltas->items[i].rank = thread->slot->rank;
		deltas->items[i].lane = thread->lane;
		deltas->items[i].ran = ran;
		deltas->items[i].sole = stays == 1;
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
static void follow_leader(struct tracker *tracker, struct path_deltas *deltas,
			  const struct tracked *thread)
{
	const struct tracked *leader = leader_of(tracker, thread);
	size_t end = deltas->count;

	for (size_t i = thread->first; i < end; i++) {
		const struct path_delta *delta = &deltas->items[i];

		if (delta->path == PATH_FOLLOW || (delta->inherited && !thread->slot->marks))
			deltas_follow(deltas, i, leader ? leader->first : 0,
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

static void retire(struct tracker *tracker, struct tracked *thread)
{
	cells_release(&tracker->cells, thread->slot);
	note_open_marks(tracker, thread->slot);
	groups_drop(tracker->groups, thread->id.slot);
	thread->slot = NULL;
	tracker->table->slot_states[thread->id.slot] = SLOT_FREE;
}

static void retire_dead(struct tracker *tracker)
{
	size_t kept = 0;

	for_each_thread(thread, tracker) {
		const struct tracked *leader = leader_of(tracker, thread);

		if (leader && leader->dead)
			thread->leader = leader->leader;
	}
	for_each_thread(thread, tracker) {
		if (thread->dead)
			retire(tracker, thread);
		else
			tracker->threads[kept++] = thread;
	}
	tracker->nr_threads = kept;
}

void tracker_collect(struct tracker *tracker, struct path_deltas *deltas)
{
	uint64_t now = table_now();

	deltas->count = 0;
	tracker_watch(tracker);
	for_each_thread(thread, tracker) {
		if (thread->fresh) {
			thread->lane = choose_lane(tracker, thread->slot);
			if (!thread->slot->after_exec)
				tracker->cpu_ns += (double)thread->slot->began_cpu_ns;
		}
		tracker->lanes[thread->lane].free_from =
			thread->dead ? thread->slot->ended : UINT64_MAX;
		thread->first = deltas->count;
		if (!thread->superseded) {
			take_thread(tracker, deltas, thread, now - tracker->collected_at);
			follow_leader(tracker, deltas, thread);
		}
		thread->end = deltas->count;
		thread->fresh = false;
	}
	retire_dead(tracker);
	tracker->collected_at = now;
}

void tracker_add_latecomers(struct tracker *tracker, struct path_deltas *deltas)
{
	double ns = (double)(table_now() - tracker->collected_at);

	for_each_thread(thread, tracker)
		if (thread->slot->sequence != thread->sequence)
			cells_peek(&tracker->cells, deltas, thread->slot,
				   (struct path_delta){ .rank = thread->slot->rank,
							.lane = thread->lane,
							.inherited = true,
							.ran = true,
							.ns = ns });
}

bool tracker_left_open(const struct tracker *tracker, uint32_t path)
{
	return tracker->left_open[path];
}

double tracker_cpu_ns(const struct tracker *tracker)
{
	return tracker->cpu_ns;
}
