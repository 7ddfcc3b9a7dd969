/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Stands in for sigaltstack(). A thread has one signal stack, which takes its traps: the program's
 * if that has room, and otherwise ours.
 */
#ifndef ZEN_RECORDER_FUNCTIONS_SIGNAL_STACK_H
#define ZEN_RECORDER_FUNCTIONS_SIGNAL_STACK_H

/* The program is about to set a handler for signal @number with SA_ONSTACK. */
void signal_stack_is_for(int number);

#endif
