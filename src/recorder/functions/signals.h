/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A trap kills a thread that blocks SIGTRAP, and goes astray if the program has taken that signal.
 * So we stand in for libc's signal functions: the program sees the action and the mask that it
 * set, while the kernel has ours.
 */
#ifndef ZEN_RECORDER_FUNCTIONS_SIGNALS_H
#define ZEN_RECORDER_FUNCTIONS_SIGNALS_H

#include <signal.h>

typedef void signal_action(int number, siginfo_t *info, void *context);

/* Makes @on_trap the kernel's handler of SIGTRAP. It runs with every other signal blocked. */
void signals_take_trap(signal_action *on_trap);

/* For a thread that starts: if it has SIGTRAP blocked, from now on it only seems to. */
void signals_adopt_mask(void);

/* From that handler: does what the program's own action would have done. */
void signals_pass_trap(siginfo_t *info, ucontext_t *context);

#endif
