/* SPDX-License-Identifier: BSD-3-Clause */
/* What an event means, in words. Each function appends to the string in @buf, as far as it fits. */
#ifndef ZEN_EVENTS_DESCRIBE_H
#define ZEN_EVENTS_DESCRIBE_H

#include "events/request.h"

/* The event's own sentences, with no word on any machine. */
void zen_describe_event(char *buf, size_t size, const struct zen_event *event);

/* Such as "64 x (0x7+i/0x38, i=0..7)": events are written event/mask, and i steps by 0x40. */
void zen_describe_formula(char *buf, size_t size, const struct zen_formula *formula);

#define ZEN_MAX_UNCONFIRMED 6

/*
 * Gives a sentence for each thing that @request rests on and nobody has confirmed, and returns how
 * many. They are constants, begin as after a colon, and end in a full stop.
 */
size_t zen_request_unconfirmed(const struct zen_request *request, const struct zen_machine *machine,
			       const char *why[ZEN_MAX_UNCONFIRMED]);

/* " Unconfirmed: " and each of those. */
void zen_describe_unconfirmed(char *buf, size_t size, const struct zen_request *request,
			      const struct zen_machine *machine);

/* The whole description: what is counted, by which PMU, where, and what is unconfirmed. */
void zen_describe(char *buf, size_t size, const struct zen_request *request,
		  const struct zen_machine *machine);

/* The unit of @request's value, which with :time is not its event's. */
const char *zen_request_unit(const struct zen_request *request);

#endif
