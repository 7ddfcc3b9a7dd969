/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A set's hold on the groups of its plan: borrowing, starting, reading and stopping them together.
 * Call everything here in a critical section, and without the process's lock.
 */
#ifndef ZEN_COUNTING_LEASE_H
#define ZEN_COUNTING_LEASE_H

#include "counting/plan.h"
#include "counting/reader.h"

/* All zero holds nothing. */
struct zen_lease {
	struct zen_snapshot snapshot; /* after zen_lease_read(), its words are the last interval */
	struct zen_readers readers;
	bool lent;	  /* by the service, all of them */
	bool takes_turns; /* some instance has several of them */
};

/* Borrows @plan's groups, all or none. */
enum zen_status zen_lease_open(struct zen_lease *lease, const struct zen_machine *machine,
			       const struct zen_plan *plan, struct zen_error *err);
void zen_lease_close(struct zen_lease *lease);

/* Whether two hold the same groups. */
static inline bool zen_lease_is_same(const struct zen_lease *a, const struct zen_lease *b)
{
	return a->snapshot.key == b->snapshot.key;
}

/* Whether one of its groups has stopped counting, so that it must be opened anew. */
bool zen_lease_is_stale(const struct zen_lease *lease);

/*
 * Enables the groups, all or none, and takes a baseline. If another program has pinned so many
 * counters that some group can never run, it also gives the @room in which the terms would fit: an
 * array for the caller to free. Otherwise that is NULL.
 */
enum zen_status zen_lease_start(struct zen_lease *lease, const struct zen_machine *machine,
				struct zen_room **room, size_t *rooms, struct zen_error *err);
void zen_lease_stop(struct zen_lease *lease);

/* Ends an interval. Returns whether every group was calm in it. Takes no lock. */
static inline bool zen_lease_read(struct zen_lease *lease)
{
	zen_snapshot_take(&lease->snapshot);
	return zen_readers_update(&lease->readers, &lease->snapshot);
}

#endif
