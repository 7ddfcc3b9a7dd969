/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * One set's view of one group. A reader turns each reading into what happened since the last,
 * allowing for counters that wrap, freeze or starve. It neither locks, allocates nor waits.
 */
#ifndef ZEN_COUNTING_READER_H
#define ZEN_COUNTING_READER_H

#include "counting/cause.h"
#include "counting/snapshot.h"

/*
 * An interval has the words of a reading, and takes their place. They hold differences, but for
 * the first, which holds the interval's doubts and ZEN_CALM.
 */
#define ZEN_WORD_CAUSES ZEN_WORD_COUNT

/* The group has long had its counters to itself, and nothing is amiss. */
#define ZEN_CALM (1u << ZEN_CAUSES)

struct zen_reader {
	uint64_t window_enabled, window_running; /* in the last second or so */
	int64_t streak;		  /* how long it has been on the counters; or, below 0, off them */
	uint64_t lag;		  /* how far the kernel's time has fallen behind ours */
	uint64_t still_since;	  /* with a lag: by when the kernel's time last moved */
	uint16_t instance_groups; /* the set's groups on this instance */
	bool moved;		  /* its time has advanced since the start */
	bool frozen;
	bool lost; /* the last read failed, so there is no baseline */
};

/* A reader for each of a snapshot's groups. */
struct zen_readers {
	struct zen_reader *reader;
	uint64_t *base;	       /* the snapshot before, word for word */
	uint64_t began, ended; /* and its times */
	uint64_t slice_ns;     /* the longest of the PMUs' */
};

/* Starts afresh from @snapshot. Returns the first group that did not answer, retired; or NULL. */
struct zen_group *zen_readers_start(struct zen_readers *readers,
				    const struct zen_snapshot *snapshot);

/* Turns @snapshot's words into intervals. Returns whether all are calm. */
bool zen_readers_update(struct zen_readers *readers, struct zen_snapshot *snapshot);

/* The same if all were calm in the last update and still are, but it changes nothing else. */
bool zen_readers_glance(const struct zen_readers *readers, struct zen_snapshot *snapshot);

/*
 * At a stop: returns whether some group froze too lately for the reads to show it. Only this waits:
 * for 12 ms at most, and only if some group lags.
 */
bool zen_readers_finish(struct zen_readers *readers, const struct zen_snapshot *snapshot);

#endif
