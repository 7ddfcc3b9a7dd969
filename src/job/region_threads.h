/* SPDX-License-Identifier: BSD-3-Clause */
/* Follows the threads in the node's table, and takes what each has done since the last time. */
#ifndef ZEN_JOB_REGION_THREADS_H
#define ZEN_JOB_REGION_THREADS_H

#include "job/region_groups.h"
#include "job/region_deltas.h"

struct tracker;

/* Returns NULL if a limit on the address space leaves no room for it. */
struct tracker *tracker_new(struct thread_groups *groups);
void tracker_delete(struct tracker *tracker);

/* Notes the time for threads that were killed. */
void tracker_watch(struct tracker *tracker);

/* Replaces @deltas with those since the last call, and forgets the threads that have ended. */
void tracker_collect(struct tracker *tracker, struct path_deltas *deltas);

/* Adds a delta with no counts for wherever threads have gone since then. */
void tracker_add_latecomers(struct tracker *tracker, struct path_deltas *deltas);

/* Whether a thread ended with the mark of @path open. */
bool tracker_left_open(const struct tracker *tracker, uint32_t path);

/* The CPU time of the threads in all the deltas so far, and before they could be recorded. */
double tracker_cpu_ns(const struct tracker *tracker);

#endif
