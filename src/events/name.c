// SPDX-License-Identifier: BSD-3-Clause
#include "events/name.h"

#include <string.h>

#include "base/text.h"

enum zen_status zen_name_split(struct zen_name *name, const char *text, struct zen_error *err)
{
	size_t length = strnlen(text, ZEN_MAX_TYPED + 1);
	char *rest = name->text;

	if (length > ZEN_MAX_TYPED)
		return zen_fail(err, ZEN_EUNKNOWN, "an event name is limited to %d characters",
				ZEN_MAX_TYPED);
	memcpy(name->text, text, length + 1);

	name->words[0] = (struct zen_word){ .key = zen_trim(strsep(&rest, ":")) };
	for (name->nr_words = 1; rest; name->nr_words++) {
		char *value = strsep(&rest, ":");
		char *key = strsep(&value, "=");

		if (name->nr_words == ZEN_MAX_WORDS)
			return zen_fail(err, ZEN_EUNKNOWN, "an event is limited to %d qualifiers",
					ZEN_MAX_WORDS - 1);
		name->words[name->nr_words] =
			(struct zen_word){ .key = zen_trim(key),
					   .value = value ? zen_trim(value) : NULL };
	}
	return ZEN_OK;
}
