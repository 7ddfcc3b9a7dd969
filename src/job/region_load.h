/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Tells whether anything but the recorded threads kept the node's CPUs busy. The kernel gives idle
 * time in hundredths of a second, so that is known only for windows of many intervals.
 */
#ifndef ZEN_JOB_REGION_LOAD_H
#define ZEN_JOB_REGION_LOAD_H

#include <stdbool.h>
#include <stdint.h>

/* Since the start, but for @at. */
struct cpu_times {
	uint64_t at; /* by table_now() */
	double idle_ns;
	double collector_ns; /* with its symbol server's */
	double job_ns;	     /* NAN if it is not known */
	double seen_ns;	     /* of the job's recorded threads */
};

struct load {
	/* Of the last window. */
	bool others_ran;    /* other programs */
	double unseen_cpus; /* that a part of the job kept busy which the recorder is not in; or 0
			     */

	uint64_t started;
	uint64_t due; /* when the present window is long enough */
	struct cpu_times begin, end;
};

void load_start(struct load *load);

/* Ends the window. The threads' times must be taken after this, or they would seem to be short. */
void load_end_window(struct load *load, double job_ns);

/* Judges that window, and begins the next. */
void load_judge(struct load *load, double seen_ns);

/* Whether so much of the job went unseen, as of the last window, that threads' counts are short. */
bool load_missed_threads(const struct load *load);

#endif
