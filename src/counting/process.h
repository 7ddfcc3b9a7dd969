/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The one owner of all that a process's threads share, and of the lock that guards it. It hears of
 * fork() and of a thread's end, from its first use on, and tells the modules below it. None of them
 * calls back up. Reading a set never takes the lock.
 */
#ifndef ZEN_COUNTING_PROCESS_H
#define ZEN_COUNTING_PROCESS_H

#include "counting/ownership.h"
#include "counting/group.h"

struct zen_process {
	struct zen_groups groups;
	struct zen_owners owners;
	uint64_t starts; /* so far, which makes each start's luck its own */
};

/* Takes the lock, as a critical section (see critical.h). Not recursive. fork() waits for it. */
struct zen_process *zen_process_lock(void);
void zen_process_unlock(void);

/* Goes up in the child of each fork(). Whatever was made in an earlier epoch is the parent's. */
unsigned zen_process_epoch(void);

/* Under the lock: has this thread's ownership locks given up when it ends. */
void zen_process_watch_thread(void);

/* Lets go of the service and of all memory. Every set must have been deleted. */
void zen_process_close(void);

#endif
