/* SPDX-License-Identifier: BSD-3-Clause */
/* What all threads share: one lock, which reading never takes, and the handling of fork(). */
#ifndef ZEN_PROCESS_H
#define ZEN_PROCESS_H

#include <stdbool.h>

/* Guards every process-wide list. Not recursive. fork() waits for it. */
void zen_lock(void);
void zen_unlock(void);

/* Whether this thread holds it, or is about to: a signal handler must then stay away. */
bool zen_is_locking(void);

/*
 * Goes up in the child of each fork(), which by then has closed every descriptor of ours that it
 * inherited. Whatever was made in an earlier epoch is the parent's.
 */
extern unsigned zen_epoch;

#endif
