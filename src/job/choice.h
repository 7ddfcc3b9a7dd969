/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What run counts: as much of what the user wished for as is allowed here and fits the counters.
 * It is kept as it goes into the run directory; docs/formats.md has the fields.
 */
#ifndef ZEN_JOB_CHOICE_H
#define ZEN_JOB_CHOICE_H

#include <jansson.h>

#include "machine/machine.h"
#include "symbols/selection.h"

#define MAX_NAMED 14
#define MAX_NODE_EVENTS (MAX_NAMED + 4) /* mem and l3 have two events each */

#define DEFAULT_OVERHEAD 0.02

enum group {
	GROUP_MEM,
	GROUP_L3,
	GROUP_OWN,
	GROUP_FLOPS,
	GROUPS,
};

extern const char *const group_names[GROUPS];

struct run_options {
	bool group[GROUPS];
	struct {
		const char *name;
		bool foreign; /* of another of PAPI's components, which only PAPI can judge */
	} named[MAX_NAMED];   /* from -e */
	size_t count;
	uint64_t interval; /* of the timeline; 0 to have it chosen */
	double overhead;   /* the share of the time that recording may take; 1 for no limit */
	struct selection functions;
};

struct choice {
	json_t *events, *left_out; /* arrays */
};

struct choice_event {
	const char *name, *quantity, *scope, *unit, *unconfirmed, *estimate;
};

struct choice choice_new(void);
void choice_free(struct choice *choice);

/* Returns the event as @choice now has it. */
json_t *choice_add(struct choice *choice, const struct choice_event *event);
void choice_leave_out(struct choice *choice, const char *name, const char *reason);

/* Whether @event's member @key is @text. */
bool choice_event_is(const json_t *event, const char *key, const char *text);

bool choice_has_quantity(const struct choice *choice, const char *quantity);

/* Says in one line what was left out and why, if anything was. */
void choice_tell(const struct choice *choice);

#endif
