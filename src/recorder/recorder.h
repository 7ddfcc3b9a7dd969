/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The recorder is the library that run preloads. This is what its interfaces (PAPI_hl, LIKWID,
 * Kokkos, functions) stand on: each thread's stack of open regions. All of it is safe in a signal
 * handler, takes no lock, and is no cancellation point.
 */
#ifndef ZEN_RECORDER_RECORDER_H
#define ZEN_RECORDER_RECORDER_H

#include "recorder/table.h"

/* The library is compiled with hidden visibility. */
#define EXPORT __attribute__((visibility("default")))

/* Any other model of thread-local storage may call malloc(). */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

enum frame_kind {
	FRAME_MARK,
	FRAME_FUNCTION,
	FRAME_SECTION, /* the thread works in another's parallel section, and so in its region */
};

struct frame {
	enum frame_kind kind;
	uint32_t name, path;
	uintptr_t sp; /* a function's stack pointer at its entry */
	uint64_t began;
	bool read; /* the node's counters were read at its begin */
};

/* Whether this process is under run. The first call attaches it to the node's table. */
bool recorder_active(void);

/*
 * Claims the calling thread's stack, which all the calls below need. It fails if the process is not
 * under run, or if the thread is in the recorder already, as when a signal interrupted it there.
 * recorder_release() gives errno back as it was.
 */
bool recorder_claim(void);
void recorder_release(void);

/* The number of @text with the NAME_ @flags, the same in all the node's processes. Never 0. */
uint32_t recorder_name(const char *text, unsigned flags);
const char *recorder_text(uint32_t name);

/* The open frames, outermost first. Past MAX_DEPTH, one more frame stands for all the rest. */
unsigned recorder_frames(const struct frame **frames);

/* The name of the function that a new frame would be inside, perhaps another thread's; or 0. */
uint32_t recorder_current_function(void);

/* Counts a call, and opens its frame. @sp is 0 for a mark. */
void recorder_enter(uint32_t name, uintptr_t sp);

/* Ends the frame at @index, and returns its nanoseconds. Those above it go on, in its caller. */
uint64_t recorder_leave(unsigned index);

/*
 * Ends the functions' frames whose stack pointer is below @sp, as far down as the innermost
 * parallel section. Returns the nanoseconds of the outermost, or 0.
 */
uint64_t recorder_unwind(uintptr_t sp);

/* The rest need no claim. */

/* Gives up on @name: the report takes all its calls, on every node, for part of their callers. */
void recorder_let_go(uint32_t name);
bool recorder_is_let_go(uint32_t name);

/* How many of the node's MAX_PATHS are taken. */
unsigned recorder_nr_paths(void);

/*
 * The share of a thread's time, from 0 to 1, that traps may take. Reads of counters have their own
 * shares of --overhead, and keep to them. It is 1 at --overhead 100.
 */
double recorder_trap_budget(void);

/* If the library has this, it runs each new thread's start routine. */
void *functions_run_thread(void *(*routine)(void *), void *arg)
	__attribute__((weak, visibility("hidden")));

#endif
