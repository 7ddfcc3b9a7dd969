/* SPDX-License-Identifier: BSD-3-Clause */
/* Records a node's traffic over time in the run directory. */
#ifndef ZEN_JOB_TIMELINE_H
#define ZEN_JOB_TIMELINE_H

#include "job/directory.h"
#include "job/node_set.h"
#include "job/regions.h"
#include "job/sample_interval.h"

/* What the job did in a sample's time. */
enum activity {
	RAN,
	RAN_THEN_STOPPED, /* it was found stopped at the end, so most of the time is the job's */
	STOPPED_UNSEEN,	  /* the collector was stopped too, so most of the time is not */
	STOPPED,
};

struct timeline {
	struct journal journal;
	char stem[STEM_MAX]; /* its path in the directory, with no ".jsonl" */
	struct node_set node;
	struct regions *regions; /* they read the node's set */
	struct sample_interval interval;
	uint64_t began;
	uint64_t due;	 /* the next sample, by zen_now() */
	uint64_t cpu_ns; /* this thread's time at the last */

	/* As of the last sample. */
	uint64_t elapsed_ns, stopped_ns, totals_at;
	struct zen_value last[MAX_NODE_EVENTS];
	struct zen_value job[MAX_NODE_EVENTS]; /* less what moved while the job was stopped */
};

/*
 * Starts to count @choice's node-wide events, and the regions, which add to @choice. With no
 * interval in @opts, the samples thin out where they are costly, and as the run grows long.
 */
void timeline_start(struct timeline *timeline, const struct directory *directory,
		    struct choice *choice, const struct zen_machine *machine,
		    const struct run_options *opts);

/* Takes a sample, whether or not one is due. */
void timeline_sample(struct timeline *timeline, enum activity activity);

/* Writes the totals as of the last sample. Returns the errno of a failed write, or 0. */
int timeline_end(struct timeline *timeline);

#endif
