/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * One set's use of a shared group. A tap keeps its own baseline, and turns each reading into what
 * happened since the last, allowing for counters that wrap, freeze or starve.
 *
 * Nothing here locks or allocates.
 */
#ifndef ZEN_TAP_H
#define ZEN_TAP_H

#include "group.h"
#include "perf.h"

struct zen_counter {
	uint64_t base;	/* the kernel's count at the last reading */
	uint64_t delta; /* what it gained in the last interval */
};

struct zen_tap {
	uint64_t enabled, running; /* in the last interval */
	uint64_t base_enabled, base_running;
	uint64_t window_enabled, window_running; /* in the last second or so */
	uint64_t lag; /* how far the kernel's time has fallen behind ours */
	struct zen_counter *counter;
	struct zen_group *group;
	int fd;
	uint8_t count;
	bool moved; /* its time has advanced since the baseline was taken */
	bool lost;  /* the last read failed, so the baseline is stale */
};

/* The time between two sweeps over all taps. */
struct zen_interval {
	uint64_t least; /* from the end of one to the start of the next: every tap saw this much */
	uint64_t typical; /* from start to start */
};

/* Takes a new baseline. Returns false, and retires the group, if it cannot be read. */
bool zen_tap_rebase(struct zen_tap *tap);

/* Reads @count groups, and sets the interval's times and deltas in each. @turn_ns is the PMUs'. */
void zen_taps_read(struct zen_tap *tap, size_t count, const struct zen_interval *interval,
		   uint64_t turn_ns);

/* At a stop: finds a group that stood still throughout a run too short to show it otherwise. */
void zen_tap_judge(const struct zen_tap *tap);

#endif
