/* SPDX-License-Identifier: BSD-3-Clause */
/* The nodes of a run directory: which ranks and timelines are of one, and its row. */
#ifndef ZEN_PROFILE_RUN_NODE_H
#define ZEN_PROFILE_RUN_NODE_H

#include "profile/run_rank.h"
#include "profile/timeline.h"

struct run_node {
	struct sheet_row *row; /* the sheet's */
	struct run_rank *first, *last;
	struct timeline *timelines;   /* in the order of their starts */
	long double start_ns, end_ns; /* from its first rank or timeline to its last */
};

struct run_nodes {
	struct sheet *sheet;
	struct run_node *node;
	size_t count;
	json_t *numbers; /* by boot_id, and by that with a host's name */
};

/* Makes room for @most. */
void run_nodes_open(struct run_nodes *nodes, struct sheet *sheet, size_t most);
void run_nodes_close(struct run_nodes *nodes);

/* Each gives its node, which it makes if need be, what must have a host and must last. */
void run_nodes_add_rank(struct run_nodes *nodes, struct run_rank *rank);
void run_nodes_add_timeline(struct run_nodes *nodes, struct timeline *timeline);

/*
 * Fills in each node's row, and the sheet's total and traces. There may be ranks or timelines whose
 * node is not known.
 */
void run_nodes_finish(struct run_nodes *nodes, bool stray_ranks, bool stray_timelines);

/* Whether one of @node's ranks had ended before another began. */
bool run_node_had_waves(const struct run_node *node);

#endif
