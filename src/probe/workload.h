/* SPDX-License-Identifier: BSD-3-Clause */
/* Loops that read a known number of cache lines, from a known level, in each way that they come. */
#ifndef ZEN_PROBE_WORKLOAD_H
#define ZEN_PROBE_WORKLOAD_H

#include "probe/traffic.h"

#define WORKLOAD_LINE 64 /* bytes */

enum workload {
	WORKLOAD_STREAM,   /* all the memory in order, which the prefetchers bring */
	WORKLOAD_CHASE,	   /* scattered lines, each load waiting for the last */
	WORKLOAD_PREFETCH, /* scattered lines, each announced by a prefetch instruction */
	WORKLOAD_IN_L3,	   /* a region too large for the L2, again and again */
	WORKLOAD_IN_L2,	   /* a small one, with a multiplication and an addition for each line */
	WORKLOADS,
};

struct workspace {
	struct traffic traffic; /* at least 1 MiB */
	size_t l2_size;
	uint64_t line; /* where the scattered walk goes on, so that it meets no cached line */
};

/* Runs @workload once, and returns how many lines it read. */
uint64_t workload_run(struct workspace *space, enum workload workload);

/* Loads the cache for a @workload that is to hit it. */
void workload_warm(struct workspace *space, enum workload workload);

/* The line after @line in a walk that visits each of @lines, a power of two, once. */
static inline uint64_t workload_next_line(uint64_t line, uint64_t lines)
{
	/* A linear congruence: its period is full as the factor is 4n + 1 and the step is odd. */
	return (line * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407)) & (lines - 1);
}

#endif
