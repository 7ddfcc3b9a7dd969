/* SPDX-License-Identifier: BSD-3-Clause */
/* How a list of terms is counted: which groups, and where each term's count is found. */
#ifndef ZEN_PLAN_H
#define ZEN_PLAN_H

#include "../events/resolve.h"
#include "estimate.h"

/* All zero is the empty plan. */
struct zen_plan {
	struct zen_tap *tap; /* one for each group */
	struct zen_counter *counter;
	struct zen_source *source; /* one for each term, in the order given */
	struct zen_pool *pool;	   /* likewise */
	size_t taps, pools;
	uint64_t turn_ns; /* the longest of its PMUs' */
};

/*
 * Packs @count terms into groups and borrows them, all or none. A term given twice is counted once.
 * The same terms in any order give the same groups, so that sets can share them.
 */
enum zen_status zen_plan_make(struct zen_plan *plan, const struct zen_machine *machine,
			      const struct zen_term *term, size_t count, struct zen_error *err);

/* Returns the groups, and leaves the empty plan. */
void zen_plan_free(struct zen_plan *plan);

/* Enables the groups, all or none; and disables them again. */
enum zen_status zen_plan_run(struct zen_plan *plan, struct zen_error *err);
void zen_plan_halt(struct zen_plan *plan);

/* Whether one of its groups has stopped counting, so that it must be made anew. */
bool zen_plan_is_stale(const struct zen_plan *plan);

#endif
