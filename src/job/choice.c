// SPDX-License-Identifier: BSD-3-Clause
#include "job/choice.h"

#include <string.h>

#include "base/text.h"
#include "util/util.h"
#include "job/journal.h"

const char *const group_names[GROUPS] = { "mem", "l3", "own", "flops" };

struct choice choice_new(void)
{
	return (struct choice){ or_die(json_array()), or_die(json_array()) };
}

void choice_free(struct choice *choice)
{
	json_decref(choice->events);
	json_decref(choice->left_out);
}

json_t *choice_add(struct choice *choice, const struct choice_event *event)
{
	/* clang-format off */
	json_t *added = or_die(json_pack("{so ss? si ss? so ss? ss?}",
		"name", journal_text(event->name),
		"quantity", event->quantity,
		"weight", 1,
		"scope", event->scope,
		"unit", journal_text(event->unit),
		"unconfirmed", event->unconfirmed,
		"estimate", event->estimate));
	/* clang-format on */

	json_array_append_new(choice->events, added);
	return added;
}

void choice_leave_out(struct choice *choice, const char *name, const char *reason)
{
	json_array_append_new(choice->left_out,
			      or_die(json_pack("{so so}", "name", journal_text(name), "reason",
					       journal_text(reason))));
}

static const char *text_at(const json_t *array, size_t index, const char *key)
{
	return json_string_value(json_object_get(json_array_get(array, index), key));
}

bool choice_event_is(const json_t *event, const char *key, const char *text)
{
	const char *member = json_string_value(json_object_get(event, key));

	return member && strcmp(member, text) == 0;
}

bool choice_has_quantity(const struct choice *choice, const char *quantity)
{
	for (size_t i = 0; i < json_array_size(choice->events); i++)
		if (choice_event_is(json_array_get(choice->events, i), "quantity", quantity))
			return true;
	return false;
}

void choice_tell(const struct choice *choice)
{
	size_t count = json_array_size(choice->left_out);
	char line[2000] = "left out ";

	for (size_t i = 0; i < count; i++) {
		const char *reason = text_at(choice->left_out, i, "reason");
		const char *next = text_at(choice->left_out, i + 1, "reason");

		zen_append(line, sizeof(line), "%s", text_at(choice->left_out, i, "name"));
		if (next && strcmp(next, reason) == 0)
			zen_append(line, sizeof(line), " and ");
		else
			zen_append(line, sizeof(line), " (%s)%s", reason, next ? "; " : "");
	}
	if (count)
		pr_err("%s", line);
}
