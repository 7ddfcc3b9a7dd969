/* SPDX-License-Identifier: BSD-3-Clause */
/* Records a node's traffic over time in the run directory. */
#ifndef ZEN_JOB_TIMELINE_H
#define ZEN_JOB_TIMELINE_H

#include "job/meter.h"
#include "job/choice.h"
#include "job/directory.h"

struct timeline {
	struct journal journal;
	struct meter *meter; /* NULL if nothing is counted */
	uint64_t began;
	uint64_t interval, due; /* the next sample, by zen_now(); UINT64_MAX for never */
	bool fixed;

	/* For the default interval, which @interval is the least of. */
	unsigned samples;
	uint64_t cpu_ns, cost; /* this thread's time at the last sample, and its mean for one */
};

/*
 * Starts to count @choice's node-wide events, and adds to what it left out if that fails. With an
 * @interval of 0, the samples thin out where they are costly, and as the run grows long.
 */
void timeline_start(struct timeline *timeline, const struct directory *directory,
		    struct choice *choice, const struct zen_machine *machine, uint64_t interval);

/* Takes a sample if one is due. */
void timeline_tick(struct timeline *timeline);

/* Takes the last sample, and writes the totals. Returns the errno of a failed write, or 0. */
int timeline_end(struct timeline *timeline);

#endif
