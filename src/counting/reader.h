/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * One set's view of one group. A reader turns each reading into what happened since the last,
 * allowing for counters that wrap, freeze or starve. It neither locks, allocates nor waits.
 */
#ifndef ZEN_COUNTING_READER_H
#define ZEN_COUNTING_READER_H

#include "counting/cause.h"
#include "counting/snapshot.h"

/* Beside an interval's causes: the group has long had its counters to itself, and all is well. */
#define ZEN_UNMULTIPLEXED (1u << ZEN_CAUSES)

/* Events per nanosecond that no counter passes: one or two in a tick of its instance's clock. */
static inline uint64_t zen_top_rate(enum zen_kind kind)
{
	return kind == ZEN_L3 ? 8 : kind == ZEN_UMC ? 4 : 2;
}

struct zen_reader {
	uint64_t window_enabled, window_running; /* in the last second or so */
	int64_t streak;		  /* how long it has been on the counters; or, below 0, off them */
	uint64_t lag;		  /* how far the kernel's time has fallen behind ours */
	uint64_t still_since;	  /* with a lag: by when the kernel's time last moved */
	uint16_t instance_groups; /* the set's groups on this instance */
	bool repeats; /* some counter is in several of those, and so has more time than each */
	bool moved;   /* its time has advanced since the start */
	bool frozen;
	bool lost; /* the last read failed, so there is no baseline */
};

/* A reader for each of a snapshot's groups. */
struct zen_readers {
	struct zen_reader *readers;
	uint64_t *base;	       /* the snapshot before, word for word */
	uint64_t began, ended; /* and its times */
	uint64_t slice_ns;     /* the longest of the PMUs' */
};

/* Starts afresh from @snapshot. Returns the first group that did not answer, retired; or NULL. */
struct zen_group *zen_readers_start(struct zen_readers *readers,
				    const struct zen_snapshot *snapshot);

/*
 * The same in mid run, as if @snapshot had been taken with the last one of the @old readers. Groups
 * that are new have been off the counters since then.
 */
void zen_readers_continue(struct zen_readers *readers, const struct zen_snapshot *snapshot,
			  const struct zen_readers *old, const struct zen_snapshot *old_snapshot);

/* Turns @snapshot's readings into intervals. Returns whether all have ZEN_UNMULTIPLEXED. */
bool zen_readers_update(struct zen_readers *readers, struct zen_snapshot *snapshot);

/* The same if all had it in the last update and still have, but it changes nothing else. */
bool zen_readers_peek(const struct zen_readers *readers, struct zen_snapshot *snapshot);

/*
 * At a stop: returns whether some group froze too lately for the reads to show it. Only this waits:
 * for 12 ms at most, and only if some group lags.
 */
bool zen_readers_finish(struct zen_readers *readers, const struct zen_snapshot *snapshot);

#endif
