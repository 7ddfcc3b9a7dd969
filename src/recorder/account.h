/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * One thread's side of the table: it adds each segment to its cells, and reads counters as far as
 * --overhead allows. Only that thread calls these, and never from within one another.
 */
#ifndef ZEN_RECORDER_ACCOUNT_H
#define ZEN_RECORDER_ACCOUNT_H

#include "recorder/table.h"

struct account {
	struct table *table;
	struct slot *slot;

	int fd;		  /* of its perf group, or -1 */
	uint64_t perf_id; /* tells that descriptor from one that the program has put in its place */
	uint64_t paid_at; /* when its own reads so far will have been within the budget */
	unsigned burst;	  /* how many more segments it counts whatever the budget */
};

/* A begin or an end. */
struct step {
	uint32_t path;	/* that the thread is in afterwards */
	bool inherited; /* that is another thread's region */
	bool call;	/* it is a new call of that path */
	uint64_t ns;	/* how long the call that begins or ends is, or may be */
};

/* Claims a slot for the calling thread, and opens its counters. */
bool account_open(struct account *account, struct table *table, uint32_t rank,
		  struct thread_id leader, bool after_exec);

/* Tells the collector the time and counts at which the thread ends. It may still go on a little. */
void account_sign_off(struct account *account);

/* Closes the counters, and gives up the slot unless that is the parent's after a fork. */
void account_close(struct account *account, bool forked);

/* Ends the present segment and begins another. Returns the time. */
uint64_t account_step(struct account *account, const struct step *step);

/* Adds to the count at @index of @path that is not the perf group's. */
void account_add(struct account *account, uint32_t path, unsigned index, uint64_t amount);

/* Whether the budget allows a read of the node at a call of @path, which takes @ns. */
bool account_may_read_node(const struct account *account, uint32_t path, uint64_t ns, uint64_t now);

/* Waits for one, straight after a step. The wait is part of @outer's time. Returns the time. */
uint64_t account_read_node(struct account *account, uint32_t outer);

#endif
