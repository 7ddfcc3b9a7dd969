/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads a thread's cells in the node's table while the thread goes on adding to them. */
#ifndef ZEN_JOB_REGION_CELLS_H
#define ZEN_JOB_REGION_CELLS_H

#include "job/region_deltas.h"

struct cell_reader {
	struct table *table;
	uint64_t *taken; /* laid out as the arena: each cell as far as it has been taken */
};

/* A copy of a struct cell. */
struct cell_sums {
	uint64_t calls, segments, ns, counted_segments, counted_ns, waited_ns, inherited;
	uint64_t counts[MAX_COUNTS];
};

_Static_assert(offsetof(struct cell_sums, counts) == sizeof(struct cell),
	       "they are laid out alike");

/* A thread's present segment, with the cell that it will go into. */
struct snapshot {
	struct slot *slot;
	unsigned sequence;
	bool whole; /* it was not caught in the middle of a step */
	bool counting, waiting;
	uint32_t path;
	uint64_t since, now;
	uint64_t counts[MAX_COUNTS];
	struct cell_sums sums;
};

void cells_snapshot(struct cell_reader *reader, struct slot *slot, bool dead,
		    struct snapshot *snapshot);

/* Adds the present segment to its cell, as if it ended now. @counts is NULL if they are not known.
 */
void snapshot_close_segment(struct snapshot *snapshot, const uint64_t *counts, unsigned nr_counts);

/* Appends a delta, with no rank or lane, for each cell that has changed. */
void cells_take(struct cell_reader *reader, struct path_deltas *deltas,
		const struct snapshot *snapshot);

/* Appends a copy of @delta for each path that the thread has been in since then, and takes nothing.
 */
void cells_peek(struct cell_reader *reader, struct path_deltas *deltas, struct slot *slot,
		struct path_delta delta);

/* Readies the cells of a thread that has ended for the slot's next. They lack its last segment. */
void cells_release(struct cell_reader *reader, struct slot *slot);

#endif
