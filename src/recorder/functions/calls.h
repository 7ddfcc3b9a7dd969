/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Turns a thread's traps into calls, and those into the recorder's regions. The program's stack is
 * only read: a call has ended once the stack pointer is above its return address. A function whose
 * calls cannot be followed, or cost too much, is let go.
 *
 * The thread must be busy and prepared, and have claimed the recorder.
 */
#ifndef ZEN_RECORDER_FUNCTIONS_CALLS_H
#define ZEN_RECORDER_FUNCTIONS_CALLS_H

#include <signal.h>

#include "recorder/functions/traps.h"

/* Call it once, with what a trap costs. */
void calls_init(uint64_t trap_ns);

/* Orders stack pointers: the deeper the lower, and all of the @signal_stack below any other. */
uintptr_t calls_place(uintptr_t sp, const stack_t *signal_stack);

void calls_trap(const struct trap *trap, uintptr_t sp, uintptr_t place);

/* Ends the calls that are deeper than @place. */
void calls_unwind(uintptr_t place);

#endif
