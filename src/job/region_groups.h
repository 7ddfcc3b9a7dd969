/* SPDX-License-Identifier: BSD-3-Clause */
/* The collector's copies of the perf groups that threads and ranks pass it; see perf_group.h. */
#ifndef ZEN_JOB_REGION_GROUPS_H
#define ZEN_JOB_REGION_GROUPS_H

#include "recorder/table.h"

struct thread_group {
	uint32_t serial;
	unsigned nr_fds;
	int fds[MAX_THREAD_EVENTS];
};

struct thread_groups {
	struct table *table;
	int socket; /* when it is readable, call groups_receive() */
	struct thread_group slots[MAX_SLOTS];
	int *rank_clocks;
	size_t nr_rank_clocks;
};

/* Returns false, with errno set, if it cannot listen. */
bool groups_open(struct thread_groups *groups, struct table *table);
void groups_close(struct thread_groups *groups);

void groups_receive(struct thread_groups *groups);

/* Reads the group of @thread. Returns false if it has passed none. */
bool groups_read(const struct thread_groups *groups, struct thread_id thread, uint64_t *counts);

/* Closes that of the thread in @slot, if there is one. */
void groups_drop(struct thread_groups *groups, uint32_t slot);

/* The CPU time of all the ranks' processes, recorded or not; or NAN. */
double groups_ranks_cpu_ns(const struct thread_groups *groups);

#endif
