/* SPDX-License-Identifier: BSD-3-Clause */
/* A node's timeline in a run directory: its totals, its sockets and channels, and its samples. */
#ifndef ZEN_PROFILE_RUN_TIMELINE_H
#define ZEN_PROFILE_RUN_TIMELINE_H

#include "profile/run_rank.h"

/* One or more samples. */
struct run_interval {
	struct row *row;
	char *leader; /* the path of the region that had most of it, or NULL */
	double lead;  /* by how many nanoseconds, at least */
};

struct run_timeline {
	struct run_timeline *next; /* on its node */
	const char *path;
	json_t *start; /* that record; NULL if it cannot be read, or is of another launch */
	bool foreign;  /* the second */
	long double start_ns;
	double elapsed_ns;
	bool ended;
	struct row *moved; /* what the hardware moved */
	struct row *job;   /* the same, without the time in which the job was stopped */
	struct rows sockets, channels;
	struct run_interval *intervals;
	size_t nr_intervals;
};

/*
 * Reads @path, and notes in @profile what is wrong with it. Samples are merged to fit @most
 * intervals, an even number; or never, if that is 0.
 */
void run_timeline_read(struct run_timeline *timeline, struct profile *profile, const char *path,
		       struct run_launch *launch, size_t most);
void run_timeline_free(struct run_timeline *timeline);

/* Those of @causes that are about the counters, and so hold for any span of time. */
unsigned lasting_causes(unsigned causes);

#endif
