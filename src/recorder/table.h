/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The node's table: shared memory in which every thread of a job adds up its own time and counts
 * by call path, and from which the collector takes them. Only the job's user can attach it. Nothing
 * in it is ever locked, so a process may be stopped or killed at any instant. Most of it is never
 * touched, and takes no memory.
 */
#ifndef ZEN_RECORDER_TABLE_H
#define ZEN_RECORDER_TABLE_H

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/clock.h"
#include "base/relaxed.h"

#define RECORDER_STEM "libpapi_amd_uncore"
#define RECORDER_LIBRARY RECORDER_STEM ".so"

/* Its value is "ADDRESS:RANK". */
#define TABLE_VARIABLE "PAPI_AMD_UNCORE_RECORDER"
#define TABLE_ADDRESS_MAX 40

#define MAX_NAMES 32768
#define MAX_NAME_LENGTH 1023
#define MAX_PATHS 32768
#define MAX_DEPTH 128
#define MAX_RESETS 100 /* of a LIKWID marker */
#define MAX_SLOTS 4096 /* threads of a node at one time */
#define MAX_THREAD_EVENTS 18
#define MAX_PAPI_EVENTS 14
#define PAPI_EVENT_MAX 256

/* Each path also has a child, MAX_PATHS further on, for all that is past a limit. */
#define NR_PATH_IDS (MAX_PATHS + MAX_PATHS)
#define CELLS_PER_PAGE 64
#define NR_PAGES (NR_PATH_IDS / CELLS_PER_PAGE)
#define ARENA_WORDS (16 << 20)
#define TEXT_BYTES (4 << 20)

enum {
	PATH_ROOT,
	PATH_FOLLOW, /* the thread has no region, so it is wherever its leader is */
	FIRST_PATH,
};

enum {
	NAME_NONE,
	NAME_FOLDED,
	FIRST_NAME,
};

/* Names with one text differ if these do. */
#define NAME_FUNCTION 0x1u
#define NAME_AUTOMATIC 0x2u /* a function that no pattern named */
#define NAME_SECTION 0x4u   /* of Kokkos */
#define NAME_RESETS_SHIFT 8 /* above this: how often LIKWID's marker had been reset */

enum name_state {
	NAME_BEGUN = 1 << 0,
	NAME_LET_GO = 1 << 1,
	NAME_WRONG_END = 1 << 2,
	NAME_RESET_REFUSED = 1 << 3,
};

/* The first member of a name and a path, which are kept in hash tables. */
struct link {
	uint32_t next;
	uint32_t key[2]; /* a name's hash and flags; a path's parent and name */
};

struct name {
	struct link link;
	uint32_t text; /* an offset */
	atomic_uint state;
	atomic_uint starts,
		resets; /* how many threads have started LIKWID's marker, and reset it */
};

struct path {
	struct link link;
	atomic_bool mismatched;
	_Atomic uint64_t typical_ns; /* of a call, within a factor of 2; 0 until one has ended */
};

/* What a thread counts: the two times of its perf group, which pass only on a CPU; the group's
 * events; and libpapi's. */
enum {
	COUNT_CPU_NS,
	COUNT_RUNNING_NS,
	FIRST_EVENT_COUNT,
	MAX_COUNTS = FIRST_EVENT_COUNT + MAX_THREAD_EVENTS + MAX_PAPI_EVENTS,
};

struct thread_event {
	uint32_t type;
	bool exclude_user, exclude_kernel;
	uint64_t config[3];
};

/*
 * One thread's sums for one path, less the paths inside it. A segment lasts from one begin or end
 * to the next, and is counted if the thread read its own counters at both.
 */
struct cell {
	_Atomic uint64_t calls;
	_Atomic uint64_t segments, ns;
	_Atomic uint64_t counted_segments, counted_ns;
	_Atomic uint64_t waited_ns; /* for counters; not in @ns */
	_Atomic uint64_t inherited; /* whether the last segment was in another thread's region */
	_Atomic uint64_t counts[];  /* of the counted segments */
};

struct page {
	_Atomic uint64_t dirty; /* a bit for each cell, which the collector clears */
	uint64_t cells[];
};

enum slot_state {
	SLOT_FREE,
	SLOT_CLAIMED,
	SLOT_LIVE, /* until the collector frees it */
};

/* A thread, or one that it was made by. Slots are used again, and serial numbers are not. */
struct thread_id {
	uint32_t slot, serial; /* a serial of 0 is no thread */
};

struct slot {
	/* It is robust: the kernel releases it when the thread is killed, or calls exec. */
	pthread_mutex_t alive;
	uint32_t serial, rank;
	struct thread_id leader;
	pid_t pid, tid;
	bool whole_rank; /* run holds it for a program that cannot load the recorder */
	bool after_exec; /* its CPU time so far was another slot's */
	uint64_t began, began_cpu_ns;
	_Atomic uint64_t ended, ended_cpu_ns; /* 0 if it had no time to say */

	/* The present segment. @sequence is odd while these, or the cells, change. */
	_Alignas(64) atomic_uint sequence;
	atomic_uint path;
	atomic_uint open_marks;
	atomic_bool inherited, counting;
	atomic_bool waiting; /* it waits for a read of the node's counters */
	atomic_bool marks;   /* it has begun a marked region at some time */
	_Atomic uint64_t since;
	_Atomic uint64_t counts[MAX_COUNTS]; /* its last reading */

	_Atomic uint64_t dirty[NR_PAGES / 64]; /* a bit for each page */
	atomic_uint pages[NR_PAGES];	       /* offsets in the arena; 0 for none */
};

enum table_error {
	TABLE_NO_SLOT = 1 << 0,
	TABLE_NO_CELL = 1 << 1,
	TABLE_LIKWID = 1 << 2, /* a process was under likwid-perfctr, and recorded nothing */
	TABLE_PAPI = 1 << 3,
};

struct table {
	uint64_t key;	      /* random; it also names the collector's socket */
	uint32_t secret[2];   /* random; that socket takes only what begins with it */
	unsigned nr_events;   /* of each thread's perf group; 0 if it may open none */
	bool counts_segments; /* false if the group is only there for its CPU time */
	struct thread_event events[MAX_THREAD_EVENTS];
	unsigned nr_papi_events; /* that threads count through libpapi, between their marks */
	char papi_events[MAX_PAPI_EVENTS][PAPI_EVENT_MAX];
	char libpapi[PATH_MAX];
	double budget; /* the share of the time for each kind of overhead; 1 for no limit */

	pthread_mutex_t collector; /* robust, and held by it */

	/* Reads of the node's counters. Both numbers are futexes. */
	_Alignas(64) atomic_uint asked, served;
	atomic_bool given_up; /* a thread timed out, and no read has been made since */
	atomic_bool busy;     /* the collector has long work, and would keep a thread waiting */
	_Atomic uint64_t paid_at, charged_to;

	_Alignas(64) atomic_uint nr_names, nr_paths, nr_slots, nr_serials, text_used, arena_used;
	atomic_uint errors;

	atomic_uint name_buckets[MAX_NAMES], path_buckets[MAX_PATHS];
	struct name names[MAX_NAMES];
	struct path paths[MAX_PATHS];
	char text[TEXT_BYTES + 1];
	atomic_uchar slot_states[MAX_SLOTS];
	struct slot slots[MAX_SLOTS];
	uint64_t arena[ARENA_WORDS];
};

/* Not zen_now(), whose clock needs a system call before Linux 5.3. */
static inline uint64_t table_now(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

/* Makes a table, which lasts while any process has it. Returns NULL, with errno set, on failure. */
struct table *table_create(char address[TABLE_ADDRESS_MAX]);

/* For the thread that made it, in place of table_detach(). */
void table_destroy(struct table *table);

/* Attaches the table in @variable, which is TABLE_VARIABLE's value; or returns NULL. */
struct table *table_attach(const char *variable, uint32_t *rank);
void table_detach(struct table *table);

/* Finds or adds a name, or gives NAME_FOLDED if there is no room. */
uint32_t table_name(struct table *table, const char *text, unsigned flags);
const char *table_text(const struct table *table, uint32_t name);

static inline unsigned name_flags(const struct table *table, uint32_t name)
{
	return table->names[name].link.key[1];
}

/* Finds or adds the path @name in @parent, or gives that of what is past a limit there. */
uint32_t table_path(struct table *table, uint32_t parent, uint32_t name);

/* A parent's number is lower than its child's. These take any number below NR_PATH_IDS. */
uint32_t path_parent(const struct table *table, uint32_t path);
uint32_t path_name(const struct table *table, uint32_t path);

/* The innermost path that is, or is around, both @a and @b. */
uint32_t path_common(const struct table *table, uint32_t a, uint32_t b);

/* Claims a slot for the calling thread, and locks its mutex. Returns NULL if none is free. */
struct slot *slot_claim(struct table *table);

/* Shows a slot to the collector, once it is filled in. */
void slot_publish(struct table *table, struct slot *slot);

/* The slot of @id, or NULL if that thread is gone. */
struct slot *slot_of(struct table *table, struct thread_id id);

/* Returns NULL if @slot has no such page. */
struct page *slot_page(struct table *table, struct slot *slot, uint32_t index);

/* Gives @slot a page. Returns NULL if the arena is full. */
struct page *slot_add_page(struct table *table, struct slot *slot, uint32_t index);

static inline unsigned nr_perf_counts(const struct table *table)
{
	return FIRST_EVENT_COUNT + table->nr_events;
}

static inline unsigned nr_thread_counts(const struct table *table)
{
	return nr_perf_counts(table) + table->nr_papi_events;
}

static inline size_t cell_words(const struct table *table)
{
	return sizeof(struct cell) / sizeof(uint64_t) + nr_thread_counts(table);
}

static inline struct cell *page_cell(const struct table *table, struct page *page, uint32_t path)
{
	return (struct cell *)&page->cells[path % CELLS_PER_PAGE * cell_words(table)];
}

/* Whether a thread has given up on the collector, which has done nothing since. */
bool table_is_stalled(const struct table *table);

/* False if it is stalled; or if the collector has gone, which stalls it for good. */
bool table_has_collector(struct table *table);

static inline bool table_can_serve(const struct table *table)
{
	return !zen_peek(table->busy) && !table_is_stalled(table);
}

/* Asks for a read of the node's counters, and returns the number to wait for. */
uint32_t table_ask(struct table *table);

/* Waits for that read, but not for long. */
void table_wait(struct table *table, uint32_t number);

/* For the collector: waits up to @ns for a request, and answers those up to @number. */
void table_await_request(struct table *table, uint64_t ns);
void table_serve(struct table *table, uint32_t number);

#endif
