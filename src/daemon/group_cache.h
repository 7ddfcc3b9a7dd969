/* SPDX-License-Identifier: BSD-3-Clause */
/* A group that the service keeps open for one user's processes, and whether it still counts. */
#ifndef ZEN_DAEMON_GROUP_CACHE_H
#define ZEN_DAEMON_GROUP_CACHE_H

#include "machine/machine.h"

struct zen_cached_group {
	struct zen_instance instance;
	size_t nr;
	struct zen_config configs[ZEN_MAX_COUNTERS];
	int fds[ZEN_MAX_COUNTERS];
	unsigned nr_handles, nr_enabled; /* all its handles, and those that have it enabled */

	bool enabled;
	bool dead;	  /* it gets no new handle */
	bool unverified;  /* its time_enabled has yet to be seen to keep pace */
	uint64_t seen_at; /* our clock, when time_enabled was last seen to move */
	uint64_t seen_enabled, seen_running; /* its two times then */
	uint64_t waits_since;		     /* time_enabled, when time_running last moved */
	uint64_t starved_ns;		     /* the longest that it may wait for a time slice */
};

/*
 * Takes over a group that was just opened, on a PMU whose time slice is @slice_ns. NULL if out of
 * memory, with @fds closed.
 */
struct zen_cached_group *zen_cached_group_new(const struct zen_instance *instance,
					      const struct zen_config *configs, const int *fds,
					      size_t nr, uint64_t slice_ns);

/* Disables nothing: the group counts on for whoever holds its descriptors. */
void zen_cached_group_delete(struct zen_cached_group *group);

/* Whether it is of these configurations on @instance, and not known to be dead. */
bool zen_cached_group_matches(const struct zen_cached_group *group,
			      const struct zen_instance *instance, const struct zen_config *configs,
			      size_t nr);

/* Finds out whether it is dead. False if only a later call can tell; it never waits. */
bool zen_cached_group_verify(struct zen_cached_group *group);

/* Enables or disables it, as nr_enabled says. Returns 0 or -errno. */
int zen_cached_group_sync(struct zen_cached_group *group);

#endif
