/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A node's events as one set, with each socket's part of them and each DRAM channel's. The parts
 * are counters that the sums have already, so they cost no counter and no read.
 */
#ifndef ZEN_JOB_NODE_SET_H
#define ZEN_JOB_NODE_SET_H

#include "counting/set.h"
#include "job/choice.h"

struct node_set {
	const struct zen_machine *machine;
	struct zen_set *set; /* NULL if nothing is counted */
	json_t *events;	     /* as in the choice */

	/* The events in order, and then their parts. */
	struct zen_request *requests;
	struct zen_value *values; /* for whoever reads the set to fill */
	size_t *event_of;
	size_t nr_events, nr_values;
};

/* Starts @choice's node-wide events. If that fails, counts nothing, and adds to what is left out.
 */
void node_set_start(struct node_set *node, struct choice *choice,
		    const struct zen_machine *machine);
void node_set_free(struct node_set *node);

/* The "sockets" of a timeline's end record, from the values. */
json_t *node_set_sockets(const struct node_set *node);

/* Adds to @warnings if a CPU has come online in a domain that is not counted. */
void node_set_warn(const struct node_set *node, json_t *warnings);

/* Adds @part to @sum, times and all. */
void value_add(struct zen_value *sum, const struct zen_value *part);

/* What was counted between two reads. */
struct zen_value value_between(const struct zen_value *before, const struct zen_value *after);

#endif
