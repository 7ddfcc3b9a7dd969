/* SPDX-License-Identifier: BSD-3-Clause */
/* A group that the service holds for one user: who runs it, and whether it still counts. */
#ifndef ZEN_DAEMON_GROUP_CACHE_H
#define ZEN_DAEMON_GROUP_CACHE_H

#include "machine/machine.h"

struct zen_stock {
	struct zen_instance instance;
	size_t count;
	struct zen_config config[ZEN_MAX_COUNTERS];
	int fd[ZEN_MAX_COUNTERS];
	unsigned handles, runners;

	bool enabled;
	bool dead;			     /* it is lent no more */
	bool doubted;			     /* its clock has yet to be seen to keep time */
	uint64_t seen_at;		     /* our clock, when its own was last seen to move */
	uint64_t seen_enabled, seen_running; /* its own, then */
	uint64_t waits_since;		     /* its own, when it was last seen to have run */
	uint64_t starved_ns;		     /* the longest that it may wait for a turn */
};

/*
 * Takes over a group that was just opened, on a PMU that rotates every @slice_ns. NULL if out of
 * memory, with @fd closed.
 */
struct zen_stock *zen_stock_new(const struct zen_instance *instance,
				const struct zen_config *config, const int *fd, size_t count,
				uint64_t slice_ns);

/* Disables nothing: the group counts on for whoever holds its descriptors. */
void zen_stock_delete(struct zen_stock *stock);

/* Whether it is of these configurations on @instance, and not known to be dead. */
bool zen_stock_is(const struct zen_stock *stock, const struct zen_instance *instance,
		  const struct zen_config *config, size_t count);

/* Finds out whether it is dead. False if only a later call can tell; it never waits. */
bool zen_stock_examine(struct zen_stock *stock);

/* Enables it if it has runners, and else disables it. Returns 0 or -errno. */
int zen_stock_switch(struct zen_stock *stock);

#endif
