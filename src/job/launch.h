/* SPDX-License-Identifier: BSD-3-Clause */
/* This process's place among those that a launcher started, as its variables give it. */
#ifndef ZEN_JOB_LAUNCH_H
#define ZEN_JOB_LAUNCH_H

#include <stdbool.h>

struct launch {
	int rank;
	int ranks; /* 0 if the launcher does not say */

	/*
	 * The same in every rank, on every node. Launches differ in it too, unless their launcher
	 * names none, as MPICH's does not.
	 */
	char id[17];
};

/* With no launcher, this is the one rank of a launch of its own. Exits if a variable is garbled. */
void launch_read(struct launch *launch);

/* Whether @program is one that starts ranks. */
bool launch_is_launcher(const char *program);

#endif
