/* SPDX-License-Identifier: BSD-3-Clause */
/* The threads of a recorded process, from their start to their end, through fork and exec. */
#ifndef ZEN_RECORDER_THREAD_H
#define ZEN_RECORDER_THREAD_H

#include "recorder/libpapi.h"
#include "recorder/recorder.h"

/* Where a thread came from. */
struct origin {
	struct thread_id leader; /* the thread that made it */
	uint32_t path;		 /* that the leader was in then */
	bool after_exec;
};

/* What LIKWID keeps for a marker in each thread. */
struct marker {
	uint32_t resets, calls;
	uint64_t ns;
};

/* It is private to its process, and only the pages that are touched take memory. */
struct thread {
	struct account account;
	struct origin origin;
	unsigned nr_frames;
	unsigned nr_lost_marks; /* that are open, and too deep to have a frame */
	struct frame frames[MAX_DEPTH + 1];
	struct papi_sets papi;
	struct marker *markers; /* MAX_NAMES of them, once LIKWID is used */
};

/* The calling thread, between recorder_claim() and recorder_release(). */
extern THREAD_LOCAL struct thread *self;

/* The path that @slot's thread is in, or is taken to be in. It takes NULL. */
uint32_t thread_whereabouts(const struct slot *slot);

/* Returns zeroed memory without malloc(), or NULL. */
void *thread_map(size_t size);

/* The definition of @symbol that this library hides, or NULL. @cache starts as NULL. */
void *next_definition(void *_Atomic *cache, const char *symbol);

/* The same for a function that is declared, with its type. */
#define NEXT(function)                                                  \
	({                                                              \
		static void *_Atomic cache_;                            \
		(typeof(&function))next_definition(&cache_, #function); \
	})

#endif
