/* SPDX-License-Identifier: BSD-3-Clause */
/* The perf system calls, and the clock that their times are checked against. */
#ifndef ZEN_PERF_H
#define ZEN_PERF_H

#include <time.h>
#include <unistd.h>

#include "../machine/machine.h"

enum zen_perf_role {
	ZEN_PERF_LEADER, /* opened disabled */
	ZEN_PERF_MEMBER, /* counts whenever its leader does */
	ZEN_PERF_PINNED, /* a leader that must be on the counters at once, or reads as 0 bytes */
};

/* What read() gives for a group's leader. */
struct zen_reading {
	uint64_t count, enabled, running;
	uint64_t value[ZEN_MAX_COUNTERS];
};

/* Opens a counter of all that happens in @cpu's domain. Returns its descriptor, or -errno. */
int zen_perf_open(uint32_t type, const struct zen_config *config, int cpu, enum zen_perf_role role,
		  int leader);

/* Enables or disables a group. Returns 0 or -errno. */
int zen_perf_enable(int leader, bool on);

/* Reads a group, and returns whether all @count members answered. Safe in a signal handler. */
static inline bool zen_perf_read(int leader, struct zen_reading *reading, size_t count)
{
	size_t size = offsetof(struct zen_reading, value) + count * sizeof(reading->value[0]);

	return read(leader, reading, size) == (ssize_t)size;
}

/* Nanoseconds. perf's times are not slewed by NTP, so neither are these. */
static inline uint64_t zen_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

#endif
