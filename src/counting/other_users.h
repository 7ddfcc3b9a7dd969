/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds out whether other programs hold a PMU's counters, which the kernel does not tell. */
#ifndef ZEN_COUNTING_OTHER_USERS_H
#define ZEN_COUNTING_OTHER_USERS_H

#include "machine/machine.h"

struct zen_other_users {
	/* Instances with counters that cannot be had; the worst one; and how many it has left. */
	size_t pinned_instances;
	const struct zen_instance *most_pinned;
	unsigned left;

	/* Instances on which a further program would be multiplexed; and the worst one. */
	size_t shared_instances;
	const struct zen_instance *most_shared;
	unsigned nr_groups; /* of others, that have its counters one after another */
	double share;	    /* of the time, that a further group would get there */
};

/*
 * Queues for the counters of each instance of @kind, by the route that a set would take. Those who
 * are counting keep their share of the time.
 */
enum zen_status zen_other_users_find(struct zen_other_users *users,
				     const struct zen_machine *machine, enum zen_kind kind,
				     struct zen_error *err);

#endif
