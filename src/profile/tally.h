/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Adds calls up into regions: within a thread, then over a node's threads, then over the nodes. It
 * takes the job a node at a time, and keeps nothing of a node that has ended.
 */
#ifndef ZEN_PROFILE_TALLY_H
#define ZEN_PROFILE_TALLY_H

#include "profile/recipe.h"

#define TALLY_MAX_REGIONS 10000

/* What `run` saw of a rank, by which we tell whether threads worked that marked no region. */
struct rank_usage {
	double wall_ns, cpu_ns, main_cpu_ns; /* each may be NAN */
	unsigned omp_threads;		     /* 0 if it is not known */
};

/* What one rank's processes wrote. @described and @usage may be NULL. */
struct rank_files {
	char *const *path;
	size_t count;
	const json_t *described;
	const struct rank_usage *usage;
};

struct tally *tally_new(struct sheet *sheet);

/* Adds a rank to the present node. A file that cannot be read is noted, and counts as lost. */
void tally_rank(struct tally *tally, const struct rank_files *rank);

/* The present node had a rank whose regions we do not have. */
void tally_lose(struct tally *tally);

/* Its ranks did not all run at once. */
void tally_had_waves(struct tally *tally);

/*
 * Ends the present node; or, if @pooled, all of the job's ranks, whose nodes are not known. Returns
 * a row for its outermost regions together, which has taken @name.
 */
struct sheet_row *tally_end_node(struct tally *tally, char *name, bool pooled);

/* Gives the sheet its regions, and frees @tally. Fails if there were too many. */
bool tally_finish(struct tally *tally, struct zen_error *err);

#endif
