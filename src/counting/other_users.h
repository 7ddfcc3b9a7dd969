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

	/* Instances on which we only get turns; the worst one; and our share of the time there. */
	size_t shared_instances;
	const struct zen_instance *most_shared;
	double share;
};

/*
 * Asks for every counter of every instance of @kind, for some 25 of the kernel's turns, by the
 * route that a set would take.
 */
enum zen_status zen_other_users_find(struct zen_other_users *rivals,
				     const struct zen_machine *machine, enum zen_kind kind,
				     struct zen_error *err);

#endif
