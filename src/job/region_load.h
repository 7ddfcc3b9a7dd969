/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Tells whether anything but the recorded threads kept the node's CPUs busy. The kernel gives idle
 * time in hundredths of a second, so that is known only for windows of many intervals.
 */
#ifndef ZEN_JOB_REGION_LOAD_H
#define ZEN_JOB_REGION_LOAD_H

#include <stdbool.h>
#include <stdint.h>

struct load {
	/* Of the last window. */
	bool others_ran; /* other programs */
	bool unseen_ran; /* a part of the job that the recorder is not in */

	uint64_t due;		 /* when the present window is long enough, by table_now() */
	uint64_t started, began; /* the first window, and the present one */
	double idle_ns, collector_ns, job_ns, seen_ns; /* CPU times when it began */
};

void load_start(struct load *load);

/* Ends the window. @job_ns, which may be NAN, and @seen_ns are CPU times since the start. */
void load_judge(struct load *load, double job_ns, double seen_ns);

/* Whether so much of the job went unseen, as of the last window, that threads' counts are short. */
bool load_missed_threads(const struct load *load);

#endif
