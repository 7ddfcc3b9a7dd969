/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What one node's threads did in one region, and the figures that follow. These are the rules by
 * which a node counts once.
 */
#ifndef ZEN_PROFILE_VISIT_H
#define ZEN_PROFILE_VISIT_H

#include "profile/recipe.h"

/* One thread's calls of a region, added up. */
struct stay {
	double calls, ns;
	long double value[SLOTS];
	struct {
		double enabled, running;
	} time[HL_MAX_EVENTS]; /* of each of the recipe's terms */
};

/* The threads that counted one slot. */
struct readings {
	long double sum; /* of those that add up: threads' own, and :once */
	double rate, measured;
	unsigned adding, owners;
	double owner_calls, owner_ns; /* the least of any owner */
	bool once, local;

	/* Of those that each saw the whole node. */
	unsigned seeing;
	long double longest, least, most, all; /* @longest is of the thread that stayed longest */
	double longest_ns, longest_measured, least_measured, all_ns;
};

/* All zero is a region that no thread has entered. */
struct visit {
	unsigned ranks, threads;
	double calls, least_ns, most_ns;
	unsigned remarks;
	bool in_turn; /* some rank's processes may have entered it one after another */
	struct readings slot[SLOTS];
};

/* What is known of the node when all of its files have been read. */
struct node_facts {
	unsigned ranks;
	unsigned owners[SLOTS]; /* threads that own some of a :once count */
	bool lost;		/* it had further ranks */
	bool waves;		/* some had ended before others began */
	bool pooled;		/* it stands for an unknown number of nodes */
};

/* Adds a thread's @stay. @owns has a bit for each slot that it counts for the node under :once. */
void visit_add(struct visit *visit, const struct stay *stay, const struct recipe *recipe,
	       uint64_t owns);

/* Fills in @row, as the node's part of the region. */
void visit_settle(struct sheet_row *row, const struct visit *visit, const struct node_facts *node);

#endif
