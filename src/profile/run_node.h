/* SPDX-License-Identifier: BSD-3-Clause */
/* The nodes of a run directory: which ranks and timelines are of one, and the rows that follow. */
#ifndef ZEN_PROFILE_RUN_NODE_H
#define ZEN_PROFILE_RUN_NODE_H

#include "profile/regions.h"
#include "profile/run_rank.h"
#include "profile/run_timeline.h"

struct run_node {
	struct row *row; /* the profile's */
	struct run_rank *first, *last;
	struct run_timeline *timelines; /* in the order of their starts */
	long double start_ns, end_ns;	/* from its first rank or timeline to its last */
};

struct run_nodes {
	struct profile *profile;
	struct run_node *nodes;
	size_t count;
	json_t *numbers; /* by boot_id, and by that with a host's name */
};

/* Makes room for @most. */
void run_nodes_open(struct run_nodes *nodes, struct profile *profile, size_t most);
void run_nodes_close(struct run_nodes *nodes);

/* Gives @rank, which must have a start and must last, to its node; and makes that if need be. */
void run_nodes_add_rank(struct run_nodes *nodes, struct run_rank *rank);

/* The same, after the ranks. If @all_placed, one in which no rank began is of another run. */
void run_nodes_add_timeline(struct run_nodes *nodes, struct run_timeline *timeline,
			    bool all_placed);

/*
 * After those, takes a timeline that has no start, for the sake of the regions beside it. Fails
 * unless its file is named for just one node, and that has no other.
 */
bool run_nodes_adopt_timeline(struct run_nodes *nodes, struct run_timeline *timeline);

/*
 * Fills in @node's row, sockets and channels, and adds its regions and the job's part of it.
 * Returns whether it had all of its timelines.
 */
bool run_node_add_up(struct profile *profile, struct run_node *node, struct regions_reader *regions,
		     bool stray_ranks);

/* Moves @node's samples to @profile. @paths has the regions' numbers, by their paths. */
void run_node_move_intervals(struct profile *profile, struct run_node *node, const json_t *paths,
			     struct row *const *regions);

/* Whether one of @node's ranks had ended before another began. */
bool run_node_ran_in_turn(const struct run_node *node);

#endif
