// SPDX-License-Identifier: BSD-3-Clause
#include "output/notes.h"

#include <stdlib.h>
#include <string.h>

#include "events/describe.h"
#include "base/text.h"
#include "util/util.h"

struct note {
	struct note *next;
	char subjects[1024];
	char last[ZEN_NAME_MAX];
	char text[ZEN_ERROR_MAX];
};

static struct note **find(struct notes *notes, const char *text)
{
	struct note **link = &notes->first;

	while (*link && strcmp((*link)->text, text) != 0)
		link = &(*link)->next;
	return link;
}

bool notes_have(struct notes *notes, const char *text)
{
	return *find(notes, text) != NULL;
}

void notes_add(struct notes *notes, const char *subject, const char *text)
{
	struct note **link = find(notes, text), *note;

	if (!*link) {
		*link = or_die(calloc(1, sizeof(**link)));
		zen_append((*link)->text, sizeof((*link)->text), "%s", text);
	}
	note = *link;
	if (strcmp(note->last, subject) == 0)
		return;
	zen_append(note->subjects, sizeof(note->subjects), "%s%s", *note->last ? ", " : "",
		   subject);
	snprintf(note->last, sizeof(note->last), "%s", subject);
}

void notes_add_unconfirmed(struct notes *notes, const char *subject,
			   const struct zen_request *request, const struct zen_machine *machine)
{
	const char *why[ZEN_MAX_UNCONFIRMED];
	size_t count = zen_request_unconfirmed(request, machine, why);

	for (size_t i = 0; i < count; i++)
		notes_add(notes, subject, why[i]);
}

void notes_flush(struct notes *notes, const struct terminal *terminal, enum colour colour,
		 const char *label, int indent)
{
	while (notes->first) {
		struct note *note = notes->first;

		terminal_item(terminal, colour, label, indent, "%s: %s", note->subjects,
			      note->text);
		notes->first = note->next;
		free(note);
	}
}
