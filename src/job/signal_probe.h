/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Tells a signal that was sent to our whole process group, which the command then has already, from
 * one that was sent to this process alone. siginfo does not say, so an idle process in the group
 * is asked whether it had the signal too.
 */
#ifndef ZEN_JOB_SIGNAL_PROBE_H
#define ZEN_JOB_SIGNAL_PROBE_H

#include <signal.h>
#include <stdbool.h>

/* All zero is none. */
struct signal_probe {
	pid_t pid;
	int link;
};

/*
 * Call it with every signal blocked. @command is the tail of main()'s arguments. If there is no
 * process to be had, the probe sees nothing.
 */
void signal_probe_start(struct signal_probe *probe, char **command);

/* Harmless if there is none. */
void signal_probe_stop(struct signal_probe *probe);

/* Whether it had the same signal as in @info, from the same sender. */
bool signal_probe_saw(struct signal_probe *probe, const siginfo_t *info);

#endif
