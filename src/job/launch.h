/* SPDX-License-Identifier: BSD-3-Clause */
/* This process's place among those that a launcher started, and what tells that launch apart. */
#ifndef ZEN_JOB_LAUNCH_H
#define ZEN_JOB_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>

/* A user's own name for a job, as for :once. */
#define JOB_VARIABLE "PAPI_AMD_UNCORE_JOB"

struct launch {
	const char *launcher; /* its name, or NULL if there is none */
	const char *step;     /* Slurm's number for the launch, or NULL */
	int rank;
	int ranks; /* 0 if the launcher does not say */

	uint64_t key; /* the same in every rank, on every node */
	bool named;   /* and different in every other launch of this attempt at the job */

	/* If it is not named: the launcher's process on this node; or empty, if that is hidden. */
	char parent[40];
};

/* With no launcher, this is the one rank of a launch of its own. Exits if a variable is garbled. */
void launch_read(struct launch *launch);

/* Whether @program is one that starts ranks. */
bool launch_is_launcher(const char *program);

#endif
