/* SPDX-License-Identifier: BSD-3-Clause */
/* The scheduler's job that this process is in, if any. */
#ifndef ZEN_JOB_BATCH_H
#define ZEN_JOB_BATCH_H

#include "base/launcher.h"

struct batch {
	const struct zen_scheduler *scheduler; /* NULL if there is none */
	char job[128];			       /* its id, and its place in an array */
	int attempt;			       /* how often it has been restarted */
};

void batch_read(struct batch *batch);

/* How many nodes the job has, or 0 if that is not known. */
int batch_nodes(const struct batch *batch);

/*
 * Returns @pattern with %j, %s, %a, %A and %% expanded as by sbatch, for the caller to free. @step
 * is for %s, or NULL.
 */
char *batch_expand(const struct batch *batch, const char *step, const char *pattern);

#endif
