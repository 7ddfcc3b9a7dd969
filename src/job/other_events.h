/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The events of -e that only PAPI knows. The collector loads our libpapi for them.
 * Presets and the core's events become part of each thread's perf group. Those of a
 * node-wide component, such as rapl, are counted here, once for the node. Only for any other
 * component does the program need a libpapi; see recorder/libpapi.h.
 */
#ifndef ZEN_JOB_OTHER_EVENTS_H
#define ZEN_JOB_OTHER_EVENTS_H

#include "job/threads.h"

struct other_events;

/* Adds each to @plan or @table, or starts it, or says in @choice why not. May return NULL. */
struct other_events *other_events_start(struct thread_plan *plan, struct table *table,
					struct choice *choice, const struct run_options *opts);

/* The rest take NULL. */

/* Appends to the array @events those in the table, and then the node-wide ones. */
void other_events_describe(const struct other_events *others, json_t *events);

/* Returns an array of the node-wide ones' values since the start. */
json_t *other_events_read(struct other_events *others);

void other_events_free(struct other_events *others);

#endif
