/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The collector's side of the recorder: it owns the node's table, reads the node's counters when a
 * thread asks, divides their counts among the regions, and keeps the regions' file up to date. It
 * works in threads of its own, which take the caller's signal mask.
 */
#ifndef ZEN_JOB_REGIONS_H
#define ZEN_JOB_REGIONS_H

#include "job/directory.h"
#include "job/node_set.h"

struct regions;

/* Adds to @choice the threads' events and PAPI's other components', and what it leaves out. */
struct regions *regions_new(struct choice *choice, const struct run_options *opts,
			    const struct zen_machine *machine);

/* Takes over the reading of @node's set. The file goes beside the timeline at @stem. */
void regions_start(struct regions *regions, const struct node_set *node,
		   const struct directory *directory, const char *stem);

/* What a rank needs for preload_prepare(); empty if there is no table. */
const char *regions_address(const struct regions *regions);

/*
 * Reads the set into @values, whose recent_causes are those since the last such call. With
 * @was_stopped, the job stopped at some time since then. Returns the regions' shares of that time,
 * for a timeline's sample; or NULL if there were none.
 */
json_t *regions_sample(struct regions *regions, struct zen_value *values, bool was_stopped);

/* From the last sample on, the job is stopped, or runs again. */
void regions_set_stopped(struct regions *regions, bool stopped);

/* A rank has ended, so its open regions end now. */
void regions_rank_ended(struct regions *regions);

/*
 * Writes the file as of the last sample, where the job ended, and frees everything but the set.
 * Returns the errno of a failed write, or 0.
 */
int regions_end(struct regions *regions);

#endif
