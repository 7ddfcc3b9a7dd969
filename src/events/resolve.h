/* SPDX-License-Identifier: BSD-3-Clause */
/* From a request to the hardware counters whose weighted sum is its value. */
#ifndef ZEN_EVENTS_RESOLVE_H
#define ZEN_EVENTS_RESOLVE_H

#include "events/request.h"

/* What a scope can depend on, once counting starts. */
struct zen_caller {
	int attached;		    /* the CPU that the set is attached to, or -1 */
	struct zen_bitmap affinity; /* for ZEN_LOCAL, the thread's CPUs; for ZEN_JOB, the cpuset */
	struct zen_bitmap policy; /* the NUMA nodes that the thread's memory policy names, if any */
	struct zen_bitmap memory_nodes; /* and those that its cpuset allows */
};

/* Whether @request's domains depend on who starts it, and so may differ from start to start. */
bool zen_request_follows_caller(const struct zen_request *request);

/*
 * Fills in @caller for @request alone, in a set attached to CPU @attached, or -1. It makes system
 * calls only if the request follows the caller; some are cancellation points.
 */
enum zen_status zen_caller_read(struct zen_caller *caller, const struct zen_request *request,
				const struct zen_machine *machine, int attached,
				struct zen_error *err);

struct zen_counter {
	const struct zen_instance *instance;
	struct zen_config config;
	/*
	 * The channels of one sum in one fabric carry like traffic, so one can stand in for another
	 * that is multiplexed out. They form a channel set: a run of counters with ranks from 0 up.
	 * Any other counter is a set of its own.
	 */
	unsigned rank;
};

/*
 * Selects the domains in @request's scope, or fails if that is not whole. With a NULL @caller the
 * set is not attached, and a scope that follows the caller takes in every domain that the kernel
 * shows.
 */
enum zen_status zen_resolve_domains(struct zen_bitmap *domains, const struct zen_request *request,
				    const struct zen_machine *machine,
				    const struct zen_caller *caller, struct zen_error *err);

/* Returns the number of @request's counters in @domains, and stores them unless given NULL. */
size_t zen_resolve_counters(struct zen_counter *counters, const struct zen_request *request,
			    const struct zen_machine *machine, const struct zen_bitmap *domains);

#endif
