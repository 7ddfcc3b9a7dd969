/* SPDX-License-Identifier: BSD-3-Clause */
/* Remarks that several things share, gathered so that each is made once. */
#ifndef ZEN_OUTPUT_NOTES_H
#define ZEN_OUTPUT_NOTES_H

#include "events/request.h"
#include "util/terminal.h"

/* All zero is empty. */
struct notes {
	struct note *first;
};

/* Records that @text is true of @subject. */
void notes_add(struct notes *notes, const char *subject, const char *text);

/* Whether @text has been recorded. */
bool notes_have(struct notes *notes, const char *text);

/* Records each thing that is unconfirmed about @request. */
void notes_add_unconfirmed(struct notes *notes, const char *subject,
			   const struct zen_request *request, const struct zen_machine *machine);

/* Prints each text after its subjects, as for terminal_item(), and empties @notes. */
void notes_flush(struct notes *notes, const struct terminal *terminal, enum colour colour,
		 const char *label, int indent);

#endif
