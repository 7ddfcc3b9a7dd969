/* SPDX-License-Identifier: BSD-3-Clause */
/* What doctor and verify find, gathered so that a text with several subjects is printed once. */
#ifndef ZEN_CLI_FINDINGS_H
#define ZEN_CLI_FINDINGS_H

#include "events/request.h"
#include "util/terminal.h"

/* All zero is empty. */
struct findings {
	struct finding *first;
};

/* Records that @text is true of @subject. */
void findings_add(struct findings *findings, const char *subject, const char *text);

/* Whether @text has been recorded. */
bool findings_have(struct findings *findings, const char *text);

/* Records each thing that is unconfirmed about @request. */
void findings_add_unconfirmed(struct findings *findings, const char *subject,
			      const struct zen_request *request, const struct zen_machine *machine);

/* Prints each text after its subjects, as for terminal_item(), and empties @findings. */
void findings_flush(struct findings *findings, const struct terminal *terminal, enum colour colour,
		    const char *label, int indent);

#endif
