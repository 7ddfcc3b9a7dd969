/* SPDX-License-Identifier: BSD-3-Clause */
/* Adds up each path's calls, times and threads' counts, over the intervals. */
#ifndef ZEN_JOB_REGION_SUMS_H
#define ZEN_JOB_REGION_SUMS_H

#include <jansson.h>

#include "job/region_deltas.h"

/* A sum, over the intervals, of the largest of several times in each. */
struct longest {
	double sum;
	double most; /* in the interval that @stamp is of */
	uint64_t stamp;
};

struct lane_sum {
	double calls;
	struct longest rank_ns; /* of the whole rank, if this is the rank's first lane */
};

struct region_sum {
	struct longest ns, self_ns; /* the root's @ns is the time inside any region */
	double sampled_ns;	    /* @self_ns at the last sample */
	double flat_less_self_ns;   /* see add_name_time() */
	struct lane_sum *lanes;
	uint32_t nr_lanes;

	/* One lane's times in the present interval. */
	double lane_ns, lane_self_ns;
	uint64_t stamp;

	struct thread_sums {
		double counts[MAX_COUNTS], estimated[MAX_COUNTS];
	} self, total;
	double total_ns;
};

struct region_sums {
	const struct table *table;
	double ns; /* in which the job ran */
	uint64_t stamp;
	struct lane {
		uint32_t rank, first; /* the rank's first lane */
	} * lanes;
	uint32_t nr_lanes;
	uint32_t nr_paths;
	uint32_t order[NR_PATH_IDS]; /* in which threads came; a parent is before its child */
	struct region_sum *paths[NR_PATH_IDS]; /* NULL until then */
	struct name_sum {
		struct longest self_ns; /* in any path of the name */
		double lane_ns;
		uint64_t stamp;
	} names[MAX_NAMES];
};

void sums_init(struct region_sums *sums, const struct table *table);

/* Adds an interval of @ns, for @stopped_ns of which the job was stopped. */
void sums_add(struct region_sums *sums, const struct path_deltas *deltas, double ns,
	      double stopped_ns);

/* Brings every path's totals, which have the paths inside it, up to date. */
void sums_add_up(struct region_sums *sums);

/* The time in @path, less that in the regions inside it. */
double sums_self_ns(const struct region_sums *sums, uint32_t path);

/* The regions that had most of the time since the last call, for a timeline's sample; or NULL. */
json_t *sums_sample(struct region_sums *sums);

void sums_free(struct region_sums *sums);

#endif
