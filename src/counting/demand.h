/* SPDX-License-Identifier: BSD-3-Clause */
/* What counting some events together takes of a machine that nobody else counts on. */
#ifndef ZEN_COUNTING_DEMAND_H
#define ZEN_COUNTING_DEMAND_H

#include "events/request.h"

/* Of one kind of PMU. All zero if the events do not use it. */
struct zen_demand {
	size_t counters; /* in all; each takes a descriptor */
	size_t groups;	 /* in all; each takes a system call in every read */
	size_t instances;
	size_t instance_counters; /* on the instance that needs the most */
	size_t instance_groups; /* on that instance; each is measured for an equal share of time */
};

/*
 * Fills in @demand for @count requests, leaving out NULL ones. A scope that follows the caller is
 * taken to be the node.
 */
enum zen_status zen_demand_of(struct zen_demand demand[ZEN_KINDS],
			      const struct zen_machine *machine,
			      const struct zen_request *const *request, size_t count,
			      struct zen_error *err);

#endif
