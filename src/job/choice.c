// SPDX-License-Identifier: BSD-3-Clause
#include "job/choice.h"

#include <stdlib.h>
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

void choice_add(struct choice *choice, const struct choice_event *event)
{
	/* clang-format off */
	json_array_append_new(choice->events, or_die(json_pack(
		"{so ss? si ss? ss? ss? ss? ss? ss?}",
		"name", journal_text(event->name),
		"quantity", event->quantity,
		"weight", (int)event->weight,
		"scope", event->scope,
		"unit", event->unit,
		"enabled", event->enabled,
		"running", event->running,
		"unconfirmed", event->unconfirmed,
		"estimate", event->estimate)));
	/* clang-format on */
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

/* A name may serve two quantities, and PAPI refuses a second copy. */
char *choice_papi_events(const struct choice *choice)
{
	static const char *const keys[] = { "name", "enabled", "running" };
	json_t *seen = or_die(json_object());
	char *list = NULL;
	size_t length;
	FILE *stream = or_die(open_memstream(&list, &length));

	for (size_t i = 0; i < json_array_size(choice->events) * ZEN_COUNT(keys); i++) {
		const char *name =
			text_at(choice->events, i / ZEN_COUNT(keys), keys[i % ZEN_COUNT(keys)]);

		if (!name || json_object_get(seen, name))
			continue;
		fprintf(stream, "%s%s", json_object_size(seen) ? "," : "", name);
		json_object_set_new(seen, name, json_null());
	}
	fclose(stream);
	json_decref(seen);
	return or_die(list);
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
