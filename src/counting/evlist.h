/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The open groups of a set's schedule, which start, stop and are read together. Call everything
 * here in a critical section, and without the process's lock.
 */
#ifndef ZEN_COUNTING_EVLIST_H
#define ZEN_COUNTING_EVLIST_H

#include "counting/reader.h"
#include "counting/schedule.h"

/* All zero holds nothing. */
struct zen_evlist {
	struct zen_snapshot snapshot; /* after zen_evlist_read(), its words are the last interval */
	struct zen_readers readers;
	bool from_service; /* all of its groups */
	bool multiplexed;  /* some instance has several of them */
};

/* Opens @schedule's groups, all or none. Those that the process has open already are shared. */
enum zen_status zen_evlist_open(struct zen_evlist *evlist, const struct zen_machine *machine,
				const struct zen_schedule *schedule, struct zen_error *err);
void zen_evlist_close(struct zen_evlist *evlist);

/* Whether two hold the same groups. */
static inline bool zen_evlist_is_same(const struct zen_evlist *a, const struct zen_evlist *b)
{
	return a->snapshot.key == b->snapshot.key;
}

/* Whether one of its groups has stopped counting, so that it must be opened anew. */
bool zen_evlist_is_stale(const struct zen_evlist *evlist);

/*
 * Enables the groups, all or none, and takes a baseline. If another program has pinned so many
 * counters that some group can never run, it also gives the @rooms in which the groups would fit:
 * an array for the caller to free. Otherwise that is NULL.
 */
enum zen_status zen_evlist_start(struct zen_evlist *evlist, const struct zen_machine *machine,
				 struct zen_room **rooms, size_t *nr_rooms, struct zen_error *err);
void zen_evlist_stop(struct zen_evlist *evlist);

/*
 * Starts @evlist and stops @old, or on failure does neither. The first interval of @evlist begins
 * at the last read of @old, and groups that both have lose no count.
 */
enum zen_status zen_evlist_take_over(struct zen_evlist *evlist, struct zen_evlist *old,
				     struct zen_error *err);

/* Ends an interval. Returns whether every group had ZEN_UNMULTIPLEXED in it. Takes no lock. */
static inline bool zen_evlist_read(struct zen_evlist *evlist)
{
	zen_snapshot_take(&evlist->snapshot);
	return zen_readers_update(&evlist->readers, &evlist->snapshot);
}

#endif
