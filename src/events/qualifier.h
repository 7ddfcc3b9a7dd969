/* SPDX-License-Identifier: BSD-3-Clause */
/* The qualifiers: reading them into a request, and listing those that an event takes. */
#ifndef ZEN_QUALIFIER_H
#define ZEN_QUALIFIER_H

#include "name.h"
#include "request.h"

/*
 * Chooses the source of @request's event and applies the @count qualifiers in @word. That fills in
 * the rest of the request. Whether the scope exists on this machine is not checked here.
 */
enum zen_status zen_qualifiers_apply(struct zen_request *request, const struct zen_machine *machine,
				     const struct zen_word *word, unsigned count,
				     struct zen_error *err);

/* The value of :via that chooses @kind. */
const char *zen_via_name(enum zen_kind kind);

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

#endif
