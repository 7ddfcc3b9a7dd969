/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads a name's qualifiers into a request. */
#ifndef ZEN_EVENTS_QUALIFIER_PARSE_H
#define ZEN_EVENTS_QUALIFIER_PARSE_H

#include "events/name.h"
#include "events/request.h"

/*
 * Fills in all of @request but its event, from the @count qualifiers in @word. Whether the scope
 * exists on this machine is not checked here.
 */
enum zen_status zen_qualifiers_parse(struct zen_request *request, const struct zen_machine *machine,
				     const struct zen_word *word, unsigned count,
				     struct zen_error *err);

#endif
