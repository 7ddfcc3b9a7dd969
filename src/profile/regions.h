/* SPDX-License-Identifier: BSD-3-Clause */
/* The regions' files of a run directory. Each lies beside a timeline, and is of the same time. */
#ifndef ZEN_PROFILE_REGIONS_H
#define ZEN_PROFILE_REGIONS_H

#include "profile/input.h"
#include "profile/run_rank.h"

struct regions_reader {
	struct profile *profile;
	struct run_launch *launch;
	json_t *let_go;	      /* the functions that some node gave up on, as keys */
	bool expected;	      /* from version 2 on, each timeline has one */
	bool lost;	      /* some node may lack regions */
	bool lost_everywhere; /* any region may lack a part */
	unsigned nr_ranks;    /* that the files so far were of */

	/* The present node's part of each of the profile's regions, by the region's number. */
	struct region_part *parts;
	size_t nr_parts;
};

/* Looks at the file beside each of @timelines. */
void regions_open(struct regions_reader *reader, struct profile *profile,
		  const struct paths *timelines, struct run_launch *launch);
void regions_close(struct regions_reader *reader);

/*
 * Adds the regions beside @timeline to the present node's. @job, the job's part of that timeline,
 * becomes the file's total. Returns false if regions are lost.
 */
bool regions_read(struct regions_reader *reader, const char *timeline, struct row *job);

/* Adds the present node's regions to the profile's. */
void regions_end_node(struct regions_reader *reader);

/*
 * After the last node, makes the sums unknown that may lack a part. Unless the job's @nr_ranks were
 * @all_placed in timelines, that may be a whole node.
 */
void regions_finish(struct regions_reader *reader, unsigned nr_ranks, bool all_placed);

#endif
