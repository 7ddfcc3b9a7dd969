/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Tells a signal that was sent to our whole process group, which the command then has already, from
 * one that was sent to this process alone. siginfo does not say, so an idle process in the group
 * is asked whether it had the signal too.
 */
#ifndef ZEN_JOB_WITNESS_H
#define ZEN_JOB_WITNESS_H

#include <signal.h>
#include <stdbool.h>

/* All zero is none. */
struct witness {
	pid_t pid;
	int link;
};

/*
 * Call it with every signal blocked. @command is the tail of main()'s arguments. If there is no
 * process to be had, the witness sees nothing.
 */
void witness_start(struct witness *witness, char **command);

/* Harmless if there is none. */
void witness_stop(struct witness *witness);

/* Whether it had the same signal as in @info, from the same sender. */
bool witness_saw(struct witness *witness, const siginfo_t *info);

#endif
