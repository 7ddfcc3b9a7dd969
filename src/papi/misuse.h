/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Two uses of our events that PAPI neither supports nor explains. In both, the look-up of the
 * event's name is the only call that reaches us.
 */
#ifndef ZEN_PAPI_MISUSE_H
#define ZEN_PAPI_MISUSE_H

#include <stdbool.h>

/*
 * If PAPI is looking up @name for a row of PAPI_CSV_EVENT_FILE or PAPI_USER_EVENTS_FILE, voids that
 * row, says why and returns true. @code is where PAPI wants the result.
 */
bool zen_papi_refuse_row(const char *name, const unsigned *code);

/* Says why @name cannot be added to it, if this thread has an empty set of perf_event_uncore's. */
void zen_papi_check_port(const char *name, const char *component);

#endif
