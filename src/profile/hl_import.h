/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Adds up the calls in PAPI_hl's files, a node at a time. There is one rule: each node counts once.
 * Counts that are a thread's own, or its part under :once, are added. Of counts that each cover
 * the node, the thread that was longest in the region gives the node's. Where the files do not
 * settle a figure, it is unknown.
 */
#ifndef ZEN_PROFILE_HL_IMPORT_H
#define ZEN_PROFILE_HL_IMPORT_H

#include "profile/input.h"
#include "profile/profile.h"

#define HL_MAX_REGIONS 10000

/* What `run` saw of a rank, by which we tell whether threads worked that marked no region. */
struct rank_usage {
	double wall_ns, cpu_ns, main_cpu_ns; /* each may be NAN */
	unsigned omp_threads;		     /* 0 if it is not known */
};

/* The files of one rank's processes. */
struct hl_rank {
	unsigned number;
	char *const *paths;
	size_t nr_paths;
	const json_t *described;	/* the events that `run` recorded, or NULL */
	const struct rank_usage *usage; /* or NULL */
};

struct hl_import *hl_import_new(struct profile *profile);

/* Adds a rank to the present node. A file that cannot be read is noted, and counts as lost. */
void hl_import_rank(struct hl_import *import, const struct hl_rank *rank);

/* The present node had a rank whose regions we do not have. */
void hl_import_lose(struct hl_import *import);

/*
 * Ends the present node; or, if @pooled, all of the job's ranks, whose nodes are not known. Some
 * ranks ended before others began if @in_turn. Gives @all the outermost regions together.
 */
void hl_import_end_node(struct hl_import *import, struct row *all, bool pooled, bool in_turn);

/* Frees @import. Fails if there were too many regions. */
bool hl_import_finish(struct hl_import *import, struct zen_error *err);

#endif
