/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Help with a name that was refused. A guess only ever mends spelling: it has the words that were
 * typed, so it cannot mean something else. Where there is no such name, there is no guess.
 */
#ifndef ZEN_ALIASES_SUGGEST_H
#define ZEN_ALIASES_SUGGEST_H

#include "events/request.h"

/* Adds to @err, which says that no event is called @text, what may have been meant. */
void suggest_event(const struct zen_machine *machine, const char *text, struct zen_error *err);

/* Replaces @err if a qualifier in @text is misspelt. @request is what the failed parse left. */
void suggest_qualifier(const struct zen_request *request, const struct zen_machine *machine,
		       const char *text, struct zen_error *err);

#endif
