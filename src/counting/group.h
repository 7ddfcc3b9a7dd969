/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A perf group: counters of one instance that run together and are read with one call. A process
 * holds each distinct group once, and every set that needs it takes a reference. Nothing ever
 * resets its counts.
 *
 * The process's lock guards all this, but for the functions that say otherwise.
 */
#ifndef ZEN_COUNTING_GROUP_H
#define ZEN_COUNTING_GROUP_H

#include "base/relaxed.h"
#include "backend/backend.h"

struct zen_member {
	struct zen_config config;
	uint64_t id; /* the kernel's, by which we know the descriptor for ours */
	int fd;
};

struct zen_group {
	atomic_int leader; /* the descriptor to read; -1 once it is no longer ours */
	atomic_bool retired;
	struct zen_group *next; /* in its hash bucket */
	struct zen_instance instance;
	struct zen_origin origin;
	unsigned refcount;
	unsigned enabled_by; /* so many running sets */
	size_t nr;
	struct zen_member members[]; /* the first is the leader */
};

/* A process's groups. All zero is ready for use. */
struct zen_groups {
	struct zen_group *buckets[251];
	struct zen_backend backend;
};

/* Takes a reference to the group of these @nr @configs on @instance. NULL if there is none. */
struct zen_group *zen_group_get(struct zen_groups *groups, const struct zen_instance *instance,
				const struct zen_config *configs, size_t nr);

/* Opens such a group, with one reference. */
enum zen_status zen_group_open(struct zen_group **group, struct zen_groups *groups,
			       const struct zen_machine *machine,
			       const struct zen_instance *instance,
			       const struct zen_config *configs, size_t nr, struct zen_error *err);

/* Drops a reference. The last closes the group. */
void zen_group_put(struct zen_groups *groups, struct zen_group *group);

/*
 * A group is enabled while any set wants that. These take several, as the service is then asked
 * only once. Enabling succeeds for all, or for none and retires some.
 */
enum zen_status zen_groups_enable(struct zen_group *const *groups, size_t nr,
				  struct zen_error *err);
void zen_groups_disable(struct zen_group *const *groups, size_t nr);

/* Marks a group that has stopped counting, so that no other set gets it. Needs no lock. */
static inline void zen_group_retire(struct zen_group *group)
{
	zen_poke(group->retired, true);
}

/* Whether the program has closed its leader. If so, it is never read again. Needs no lock. */
bool zen_group_is_closed(struct zen_group *group);

/* Finds every such group. Do it before opening anything, which could take a closed one's number. */
void zen_groups_find_closed(struct zen_groups *groups);

/* In a forked child: leaves every group, and the service, to the parent. */
void zen_groups_forget(struct zen_groups *groups);

#endif
