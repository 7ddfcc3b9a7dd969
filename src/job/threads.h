/* SPDX-License-Identifier: BSD-3-Clause */
/* The groups own and flops: in the regions of a rank's threads, and over its whole process. */
#ifndef ZEN_JOB_THREADS_H
#define ZEN_JOB_THREADS_H

#include "counting/own_counter.h"
#include "job/choice.h"

#define THREAD_QUANTITIES 3

struct threads {
	/* For the whole process; NULL for one that is not counted. */
	const struct zen_own_formula *formula[THREAD_QUANTITIES];
	struct zen_own_counter counter[THREAD_QUANTITIES];
};

/* Adds to @choice, which has the node's events, the rest of @wish. */
void threads_choose(struct threads *threads, struct choice *choice, const struct wish *wish,
		    const struct zen_machine *machine);

/* Counts process @child, and its descendants, from its next exec. */
void threads_open(struct threads *threads, const struct zen_machine *machine, pid_t child);

/* Ends that, and returns the totals as an array. */
json_t *threads_close(struct threads *threads);

#endif
