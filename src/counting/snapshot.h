/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A snapshot is one reading of each of a set's groups. Each reading interrupts a CPU, so threads
 * and ranks that ask for the same groups together share a snapshot. That costs no exactness: one
 * serves only those who asked before it began.
 *
 * Taking one is no cancellation point, takes no lock, allocates nothing, and may be cut short.
 */
#ifndef ZEN_COUNTING_SNAPSHOT_H
#define ZEN_COUNTING_SNAPSHOT_H

#include "counting/group.h"

/* The words of one group's reading, as read() gives them. */
enum {
	ZEN_WORD_COUNT, /* of its members; 0 if the read failed */
	ZEN_WORD_ENABLED,
	ZEN_WORD_RUNNING,
	ZEN_WORD_VALUES,
};

struct zen_snapshot {
	struct zen_group **group;
	size_t groups;
	uint64_t *word; /* their readings, one after another */
	size_t words;
	uint64_t began, ended; /* every reading was taken between these */

	struct zen_slot *slot; /* where it meets others; NULL to read alone */
	uint64_t key;
	bool hurried; /* it has interrupted one that may be the leader, so it waits for nobody */
};

/* Lets it be shared with all who have the same groups and the same @board, unless that is NULL. */
void zen_snapshot_share(struct zen_snapshot *snapshot, void *board);

void zen_snapshot_take(struct zen_snapshot *snapshot);

#endif
