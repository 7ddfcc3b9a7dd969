/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A thread's perf group. The thread opens it and passes it to the collector, which can then read it
 * at any instant, even after the thread was killed. No call here is a cancellation point.
 */
#ifndef ZEN_RECORDER_PERF_GROUP_H
#define ZEN_RECORDER_PERF_GROUP_H

#include <sys/socket.h>
#include <sys/un.h>

#include "recorder/table.h"

/* It counts nothing, and so makes a group that has only its times. */
extern const struct thread_event dummy_event;

/*
 * Opens @nr_events @events as a group, which gives way to the program's own event sets. With a
 * @child of 0 it counts the calling thread from now on; otherwise that process and its descendants.
 * Returns false, with errno set and nothing open, if it cannot.
 */
bool perf_group_open(int *fds, const struct thread_event *events, unsigned nr_events, pid_t child);
void perf_group_close(const int *fds, unsigned nr_events);

/* Reads the @nr_counts of the group that @leader leads. */
bool perf_group_read(int leader, uint64_t *counts, unsigned nr_counts);

/* What goes with a group's descriptors. */
struct group_message {
	uint32_t secret[2];
	struct thread_id thread;
};

/* Fills in the address of the collector's datagram socket, and returns its length. */
socklen_t perf_group_address(const struct table *table, struct sockaddr_un *address);

/* Passes the group of @thread to the collector. A serial of 0 is for a rank's CPU time. */
void perf_group_send(struct table *table, struct thread_id thread, const int *fds,
		     unsigned nr_events);

#endif
