// SPDX-License-Identifier: BSD-3-Clause
#include "symbols/warnings.h"

#include <string.h>

#include "base/text.h"
#include "util/util.h"
#include "recorder/functions/plan.h"

void warnings_add(struct warnings *warnings, unsigned uses, const char *format, ...)
{
	char text[PLAN_TEXT_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	zen_defuse(text);
	if (uses & WARN_REPORT) {
		if (warnings->count == MAX_WARNINGS)
			return;
		for (size_t i = 0; i < warnings->count; i++)
			if (!strcmp(warnings->texts[i], text))
				return;
		if (warnings->count == MAX_WARNINGS - 1)
			snprintf(text, sizeof(text), "further warnings on functions are left out");
		warnings->texts[warnings->count++] = or_die(strdup(text));
	}
	if (uses & WARN_NOW)
		pr_err("%s", text);
}
