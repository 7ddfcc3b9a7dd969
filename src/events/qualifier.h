/* SPDX-License-Identifier: BSD-3-Clause */
/* The qualifiers that an event takes, with an example and a description of each, for listings. */
#ifndef ZEN_EVENTS_QUALIFIER_H
#define ZEN_EVENTS_QUALIFIER_H

#include "events/request.h"
#include "events/via.h"

struct zen_qualifier {
	char example[48]; /* such as "socket=0" */
	const char *text;
};

/*
 * Gets candidate number @index for @request's event, or returns false past the last. The event
 * takes it if zen_request_parse() accepts the example.
 */
bool zen_qualifier_candidate(struct zen_qualifier *qualifier, const struct zen_request *request,
			     const struct zen_machine *machine, unsigned index);

/*
 * Finds the next qualifier, from candidate *@index on, that can be added to @name, a spelling of
 * @request. Parses the two together into @qualified, and moves *@index past that candidate.
 */
bool zen_request_next_qualifier(struct zen_request *qualified, struct zen_qualifier *qualifier,
				const struct zen_request *request, const char *name,
				const struct zen_machine *machine, unsigned *index);

#endif
