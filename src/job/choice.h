/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What run counts: as much of what the user wished for as is allowed here and fits the counters.
 * It is kept as it goes into the run directory; docs/run.md has the fields.
 */
#ifndef ZEN_JOB_CHOICE_H
#define ZEN_JOB_CHOICE_H

#include <jansson.h>

#include "machine/machine.h"

/* With its two times an event takes three of a set's 48 places, and mem or l3 has two events. */
#define MAX_NAMED 14
#define MAX_NODE_EVENTS (MAX_NAMED + 4)

enum group {
	GROUP_MEM,
	GROUP_L3,
	GROUP_OWN,
	GROUP_FLOPS,
	GROUPS,
};

extern const char *const group_names[GROUPS];

struct wish {
	bool group[GROUPS];
	struct {
		const char *name;
		bool foreign; /* of another of PAPI's components, which only PAPI can judge */
	} named[MAX_NAMED];   /* from -e */
	size_t count;
	uint64_t interval; /* of the timeline; 0 to have it chosen */
};

struct choice {
	json_t *events, *left_out; /* arrays */
};

struct choice_event {
	const char *name, *quantity, *scope, *unit, *enabled, *running, *unconfirmed, *estimate;
	unsigned weight;
};

struct choice choice_new(void);
void choice_free(struct choice *choice);

void choice_add(struct choice *choice, const struct choice_event *event);
void choice_leave_out(struct choice *choice, const char *name, const char *reason);

/* The value for PAPI_EVENTS, for the caller to free. */
char *choice_papi_events(const struct choice *choice);

/* Says in one line what was left out and why, if anything was. */
void choice_tell(const struct choice *choice);

#endif
