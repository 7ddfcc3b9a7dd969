/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What each thread needs to take traps. Above all that is a signal stack, so that a trap takes
 * nothing from the program's stacks, however small they are.
 */
#ifndef ZEN_RECORDER_FUNCTIONS_THREAD_H
#define ZEN_RECORDER_FUNCTIONS_THREAD_H

#include <signal.h>
#include <stdatomic.h>

#include "recorder/recorder.h"

#define MAX_CALLS 16384 /* open at once in a thread */

/* A call that has not returned. */
struct call {
	struct function *function;
	struct breakpoint *breakpoint; /* that it waits for, or NULL */
	uintptr_t place;	       /* of its return address; see calls_place() */
	uintptr_t return_address;
	uint64_t began, callees_ns, recursion_ns;
	unsigned evictions; /* the breakpoint's, when it began to wait */
	bool has_frame;	    /* in the recorder */
	bool jumps_out;
};

struct thread {
	pid_t id;      /* 0 until it is prepared; -1 once it has ended */
	bool busy;     /* in our code, where a trap only runs its instruction */
	bool switches; /* between stacks, by swapcontext() */
	stack_t stack;
	struct call *calls;
	unsigned depth;
	uint64_t allowance_ns, allowance_at; /* for traps */
};

extern THREAD_LOCAL struct thread this_thread;

/* Call it once. @at_end is called, busy, in each prepared thread that ends. */
void thread_init(void (*at_end)(void));

/* Whether this is the process that we know: no child of vfork(), _Fork() or clone(). */
bool thread_in_known_process(void);

/*
 * Prepares the calling thread, and gives it our signal stack unless it has one. A signal handler
 * passes its context's @saved stack, which the kernel restores at its return; others NULL.
 */
void thread_prepare(stack_t *saved);

/* Between these the thread is busy, and takes no signal but a trap. They nest. */
struct critical {
	uint64_t mask;
	bool was_busy;
};

struct critical critical_begin(void);
void critical_end(struct critical critical);

/* The lock on changes to the program's code. It nests. Only a busy thread may take it. */
void code_lock(void);
void code_unlock(void);

#endif
