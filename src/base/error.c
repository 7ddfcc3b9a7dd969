// SPDX-License-Identifier: BSD-3-Clause
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

void zen_error_set(struct zen_error *err, enum zen_status status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(err->text, sizeof(err->text), format, args);
	va_end(args);
	err->status = status;
	zen_defuse(err->text);
}
