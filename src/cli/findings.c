// SPDX-License-Identifier: BSD-3-Clause
#include "cli/findings.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "events/describe.h"
#include "util/util.h"

struct finding {
	struct finding *next;
	char subjects[1024];
	char last[ZEN_NAME_MAX];
	char text[ZEN_ERROR_MAX];
};

static struct finding **find(struct findings *findings, const char *text)
{
	struct finding **link = &findings->first;

	while (*link && strcmp((*link)->text, text) != 0)
		link = &(*link)->next;
	return link;
}

bool findings_have(struct findings *findings, const char *text)
{
	return *find(findings, text) != NULL;
}

void findings_add(struct findings *findings, const char *subject, const char *text)
{
	struct finding **link = find(findings, text), *finding;

	if (!*link) {
		*link = or_die(calloc(1, sizeof(**link)));
		zen_append((*link)->text, sizeof((*link)->text), "%s", text);
	}
	finding = *link;
	if (strcmp(finding->last, subject) == 0)
		return;
	zen_append(finding->subjects, sizeof(finding->subjects), "%s%s", *finding->last ? ", " : "",
		   subject);
	snprintf(finding->last, sizeof(finding->last), "%s", subject);
}

void findings_add_unconfirmed(struct findings *findings, const char *subject,
			      const struct zen_request *request, const struct zen_machine *machine)
{
	const char *why[ZEN_MAX_UNCONFIRMED];
	size_t count = zen_request_unconfirmed(request, machine, why);

	for (size_t i = 0; i < count; i++)
		findings_add(findings, subject, why[i]);
}

void findings_flush(struct findings *findings, const struct terminal *terminal, enum colour colour,
		    const char *label, int indent)
{
	while (findings->first) {
		struct finding *finding = findings->first;

		terminal_item(terminal, colour, label, indent, "%s: %s", finding->subjects,
			      finding->text);
		findings->first = finding->next;
		free(finding);
	}
}
