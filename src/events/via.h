/* SPDX-License-Identifier: BSD-3-Clause */
/* Which kind of PMU counts an event that both the fabric and the memory controllers can give. */
#ifndef ZEN_EVENTS_VIA_H
#define ZEN_EVENTS_VIA_H

#include "events/request.h"

#define ZEN_VIA_VARIABLE "PAPI_AMD_UNCORE_VIA"

/* "df" or "umc": the value of :via, or of the variable, that chooses @kind. */
const char *zen_via_name(enum zen_kind kind);

/* The reverse, in any letter case. */
bool zen_via_parse(const char *text, enum zen_kind *kind);

/* Sets @request's formula to its event's on @kind, or fails if that cannot be counted. */
enum zen_status zen_via_force(struct zen_request *request, const struct zen_machine *machine,
			      enum zen_kind kind, struct zen_error *err);

/*
 * Sets @request's formula to the best for its scope and channel, or fails if none can be counted.
 * The variable and the NUMA mode only choose among those that can, so they lose no event.
 */
enum zen_status zen_via_choose(struct zen_request *request, const struct zen_machine *machine,
			       struct zen_error *err);

/*
 * Whether @request counts with the memory controllers in a NUMA mode in which they have been seen
 * to miscount, and the site has not vouched for them with the variable.
 */
bool zen_via_is_disputed(const struct zen_request *request, const struct zen_machine *machine);

#endif
