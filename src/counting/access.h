/* SPDX-License-Identifier: BSD-3-Clause */
/* Whether this process can count, by which route, and if not, why. */
#ifndef ZEN_COUNTING_ACCESS_H
#define ZEN_COUNTING_ACCESS_H

#include "machine/machine.h"

/*
 * Opens a counter on each kind of PMU that the machine has. A refusal becomes that kind's fault,
 * unless a service listens. This is quick, and needs no survey.
 */
void zen_access_check(struct zen_machine *machine);

/*
 * Surveys the machine, once, and makes it a fault if its memory controllers never run a counter.
 * Any thread may call it, and must before it uses what the survey sets.
 */
void zen_access_survey(struct zen_machine *machine);

enum zen_route {
	ZEN_ROUTE_NONE,
	ZEN_ROUTE_OWN, /* this process's own perf_event_open */
	ZEN_ROUTE_SERVICE,
};

struct zen_access {
	enum zen_route route;
	const char *socket;	  /* the service's; NULL if PAPI_AMD_UNCORE_SERVICE is none */
	struct zen_error service; /* why it is not used; ZEN_EABSENT if there is none */
	struct zen_error own;	  /* why this process may not count by itself, if so */
};

/* Finds the route that named events will take on a surveyed machine. */
void zen_access_find(struct zen_access *access, const struct zen_machine *machine);

#endif
