/* SPDX-License-Identifier: BSD-3-Clause */
/* perf_event_open, and what is done with its descriptors. */
#ifndef ZEN_BACKEND_PERF_H
#define ZEN_BACKEND_PERF_H

#include <unistd.h>

#include "base/clock.h"
#include "machine/machine.h"

enum zen_perf_role {
	ZEN_PERF_LEADER, /* opened disabled */
	ZEN_PERF_MEMBER, /* counts whenever its leader does */
	ZEN_PERF_PINNED, /* a leader that must be on the counters at once, or reads as 0 bytes */
};

/* What read() gives for a group's leader. */
struct zen_group_read {
	uint64_t nr, enabled, running;
	uint64_t value[ZEN_MAX_COUNTERS];
};

/* A group that has not been scheduled for this many time slices is starved. */
#define ZEN_STARVED_SLICES 32

/* Memory-controller counters stick at 2^48 - 1, which a 47-bit driver shows as 2^47 - 1. */
static inline bool zen_is_at_top(uint64_t count)
{
	return (count + 1) % (UINT64_C(1) << 47) == 0;
}

/* Opens a counter of all that happens in @cpu's domain. Returns its descriptor, or -errno. */
int zen_perf_open(uint32_t type, const struct zen_config *config, int cpu, enum zen_perf_role role,
		  int leader);

/*
 * Opens a disabled group of @nr counters on @instance, through another CPU of its domain if the
 * instance's has gone offline. Returns 0 and the descriptors, the leader first; or -errno with
 * nothing open.
 */
int zen_perf_open_group(int *fds, const struct zen_machine *machine,
			const struct zen_instance *instance, const struct zen_config *configs,
			size_t nr);

void zen_perf_close(const int *fds, size_t nr);

/* The next CPU above @after that can stand in for @instance's, or -1. Start with -1. */
int zen_perf_other_cpu(const struct zen_machine *machine, const struct zen_instance *instance,
		       int after);

/*
 * How many of @instance's counters, up to @most, no other program has pinned; or -errno. It pins
 * them for a moment, which displaces every multiplexed group, and misleads any other probe.
 */
int zen_perf_free_counters(const struct zen_instance *instance, unsigned most);

/* Whether a counter of @instance is unused now. This displaces no group. */
bool zen_perf_has_idle_counter(const struct zen_instance *instance);

/* The number that the kernel gives no other counter until it reboots; 0 if @fd is no counter. */
uint64_t zen_perf_id(int fd);

/* Enables or disables a group. Returns 0 or -errno. */
int zen_perf_enable(int leader, bool on);

/* Reads a group, and returns whether all @nr members answered. Safe in a signal handler. */
static inline bool zen_perf_read(int leader, struct zen_group_read *reading, size_t nr)
{
	size_t size = offsetof(struct zen_group_read, value) + nr * sizeof(reading->value[0]);

	return read(leader, reading, size) == (ssize_t)size;
}

#endif
