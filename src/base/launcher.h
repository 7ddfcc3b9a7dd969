/* SPDX-License-Identifier: BSD-3-Clause */
/* The launchers and schedulers that we know, by the variables that they give a process. */
#ifndef ZEN_BASE_LAUNCHER_H
#define ZEN_BASE_LAUNCHER_H

#include <stdbool.h>
#include <stdint.h>

#define ZEN_LAUNCH_NAMES 5

struct zen_launcher {
	const char *name;
	const char *rank, *ranks; /* @ranks is NULL if it does not say */

	/* Those that are set have one value in all ranks of a launch, and tell it from others. */
	const char *launch[ZEN_LAUNCH_NAMES];
	bool hydra; /* MPICH's Hydra may be what set these */
};

struct zen_scheduler {
	const char *name;
	const char *job, *task;		/* @task is the job's place in an array */
	const char *array;		/* the array's own id, if that is not @job */
	const char *attempt;		/* how often the job has been restarted */
	const char *nodes;		/* their number */
	const char *hosts, *hosts_file; /* or their names, with repeats and perhaps counts */
};

/* Each ends with a NULL name. Of the launchers whose variables are set, the first is innermost. */
extern const struct zen_launcher zen_launchers[];
extern const struct zen_scheduler zen_schedulers[];

/* The value of variable @name; empty if it is unset, or @name is NULL. */
const char *zen_variable(const char *name);

/* Adds to @hash every variable that names a job or a launch. Returns whether any is set. */
bool zen_hash_launch(uint64_t *hash);

#endif
