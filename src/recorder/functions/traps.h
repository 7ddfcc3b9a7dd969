/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Puts traps into the program's code and takes them out. A trap is one byte, int3, over the start
 * of an instruction, so no thread can see half of one and no branch can land inside one.
 *
 * Only a busy thread may call what changes the code, but for traps_stop().
 */
#ifndef ZEN_RECORDER_FUNCTIONS_TRAPS_H
#define ZEN_RECORDER_FUNCTIONS_TRAPS_H

#include "recorder/functions/object.h"

/* An address that has, or once had, a trap. */
struct trap {
	uintptr_t stub; /* where to go on */
	unsigned roles; /* 0 unless it is an entry or a return of a function that has its traps */
	struct function *function;
	struct breakpoint *breakpoint; /* or NULL */
};

/* Returns false if the trap at @address is not ours. Calls nothing that may have a trap. */
bool trap_find(uintptr_t address, struct trap *trap);

/* If @address is the start of a stub, returns that of its instruction; otherwise 0. */
uintptr_t trap_origin(uintptr_t address);

/* Arms the objects that have been loaded since the last call; or stops. */
void traps_update(void);

/*
 * Takes all traps out for good, lets every function go, and tells the user @why. Its rows would
 * lack this process's calls, so the node's other processes of the same executable stop too.
 */
void traps_stop(const char *why);
bool traps_stopped(void);

/* Stops if another has, and returns traps_stopped(). */
bool traps_follow_others(void);

struct plan_function *function_plan(const struct function *function);

/* At a first call: gets its body, and puts traps on its returns. Or stops, and returns false. */
bool function_prepare(struct function *function);

/* Takes out its traps, and its row. If a pattern named it, tells the user @why unless NULL. */
void function_let_go(struct function *function, const char *why);

/* Arms a trap at @address until breakpoint_release(). Returns NULL if none can go there. */
struct breakpoint *breakpoint_await(uintptr_t address, enum breakpoint_kind kind);
void breakpoint_release(struct breakpoint *breakpoint);

/* Takes out the trap, unless a call waits for it and @regardless is false. */
void breakpoint_disarm(struct breakpoint *breakpoint, bool regardless);

#endif
