/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The events of -e that only PAPI knows. The collector loads our libpapi for them, so the program
 * need not. Presets and the core's events become part of each thread's perf group. Those of a
 * node-wide component, such as rapl, are counted here, once for the node.
 */
#ifndef ZEN_JOB_OTHER_EVENTS_H
#define ZEN_JOB_OTHER_EVENTS_H

#include "job/threads.h"

struct other_events;

/* Adds each to @plan or starts it, or says in @choice why not. Returns NULL if there is none. */
struct other_events *other_events_start(struct thread_plan *plan, struct choice *choice,
					const struct wish *wish);

/* The rest take NULL, and are about the node-wide events. */

/* Appends them to the array @events. */
void other_events_describe(const struct other_events *others, json_t *events);

/* Returns an array of their values since the start. */
json_t *other_events_read(struct other_events *others);

void other_events_free(struct other_events *others);

#endif
