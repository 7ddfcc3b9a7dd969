/* SPDX-License-Identifier: BSD-3-Clause */
/* How a list of counters is divided into groups. This only calculates, and opens nothing. */
#ifndef ZEN_COUNTING_SCHEDULE_H
#define ZEN_COUNTING_SCHEDULE_H

#include "events/resolve.h"

/* The most channels that stand in for one another, and the most groups that they can be in. */
#define ZEN_MAX_CHANNELS 32
#define ZEN_MAX_PARTS 32

/* All zero is the empty list. */
struct zen_counter_list {
	struct zen_counter *counters;
	bool *idle; /* for each: a channel that seems to be unpopulated */
	size_t nr;
};

/* Adds the counters of @request in @domains. */
enum zen_status zen_counter_list_add(struct zen_counter_list *list,
				     const struct zen_request *request,
				     const struct zen_machine *machine,
				     const struct zen_bitmap *domains, struct zen_error *err);
void zen_counter_list_free(struct zen_counter_list *list);

struct zen_scheduled_group {
	const struct zen_instance *instance;
	unsigned place, instance_groups; /* among its instance's groups, and their number */
	bool repeats;			 /* some counter is in several of those */
	unsigned nr;
	struct zen_config configs[ZEN_MAX_COUNTERS];
};

/* All zero is the empty schedule. */
struct zen_schedule {
	struct zen_scheduled_group *groups; /* instance after instance */
	size_t nr_groups;
};

/* An instance on which groups must be smaller than its PMU allows. */
struct zen_room {
	const struct zen_instance *instance;
	unsigned counters;
};

/*
 * A counter given twice is counted once. The same counters in any order give the same groups, so
 * that sets and ranks can share them. Idle channels change the groups only if one would otherwise
 * have none of a sum's populated channels. They are counted all the same.
 */
enum zen_status zen_schedule_make(struct zen_schedule *schedule, const struct zen_machine *machine,
				  const struct zen_counter_list *list, const struct zen_room *rooms,
				  size_t nr_rooms, struct zen_error *err);
void zen_schedule_free(struct zen_schedule *schedule);

/* The place of @config in @group, or -1. */
int zen_scheduled_slot(const struct zen_scheduled_group *group, const struct zen_config *config);

#endif
