/* SPDX-License-Identifier: BSD-3-Clause */
/* How a list of terms is dealt into groups. This only reckons, and opens nothing. */
#ifndef ZEN_COUNTING_PLAN_H
#define ZEN_COUNTING_PLAN_H

#include "events/resolve.h"

struct zen_planned_group {
	const struct zen_instance *instance;
	const struct zen_config *config;
	unsigned count;
	unsigned place,
		instance_groups; /* its place among its instance's groups, and their number */
};

/* Where a term is counted. */
struct zen_seat {
	size_t group;
	unsigned member;
};

/* All zero is the empty plan. */
struct zen_plan {
	struct zen_planned_group *group; /* instance after instance */
	size_t groups;
	struct zen_config *config; /* group after group */
	size_t counters;
	struct zen_seat *seat; /* one for each term, in the order given */
};

/* An instance on which groups must be smaller than its PMU allows. */
struct zen_room {
	const struct zen_instance *instance;
	unsigned counters;
};

/* Some terms, in an array that the owner frees. All zero is none. */
struct zen_terms {
	struct zen_counter *term;
	size_t count;
};

/* Adds those of @request in @domains. */
enum zen_status zen_terms_add(struct zen_terms *terms, const struct zen_request *request,
			      const struct zen_machine *machine, const struct zen_bitmap *domains,
			      struct zen_error *err);

/*
 * A term given twice is counted once. The same terms in any order give the same groups, so that
 * sets and ranks can share them.
 */
enum zen_status zen_plan_make(struct zen_plan *plan, const struct zen_machine *machine,
			      const struct zen_terms *terms, const struct zen_room *room,
			      size_t rooms, struct zen_error *err);
void zen_plan_free(struct zen_plan *plan);

#endif
