// SPDX-License-Identifier: BSD-3-Clause
#include "daemon/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define CONTROLLERS 4096 /* more than any machine has */

void zen_reply_set(struct zen_reply *reply, enum zen_outcome outcome, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(reply->text, sizeof(reply->text), format, args);
	va_end(args);
	reply->outcome = outcome;
}

static bool is_uncore(const struct zen_instance_name *name)
{
	unsigned number;

	return memchr(name->pmu, '\0', sizeof(name->pmu)) &&
	       (strcmp(name->pmu, "amd_l3") == 0 || strcmp(name->pmu, "amd_df") == 0 ||
		zen_parse_numbered(name->pmu, "amd_umc_", CONTROLLERS, &number));
}

bool zen_message_check(const struct zen_message *message, size_t size, struct zen_reply *reply)
{
	size_t least = offsetof(struct zen_message, instance), expected;

	if (size < least || size > sizeof(*message))
		return zen_refuse(reply, ZEN_MALFORMED, "a message has %zu to %zu bytes, not %zu",
				  least, sizeof(*message), size);
	if (!message->version || message->version > ZEN_PROTOCOL_VERSION)
		return zen_refuse(reply, ZEN_MALFORMED,
				  "it knows the protocol up to version %d, and not version %u",
				  ZEN_PROTOCOL_VERSION, message->version);
	expected = zen_message_size(message);
	if (!expected)
		return zen_refuse(reply, ZEN_MALFORMED, "there is no operation %u on %u items",
				  message->operation, message->count);
	if (size != expected)
		return zen_refuse(reply, ZEN_MALFORMED,
				  "operation %u on %u items has %zu bytes, not %zu",
				  message->operation, message->count, expected, size);
	if ((message->operation == ZEN_OP_PROBE || message->operation == ZEN_OP_OPEN) &&
	    !is_uncore(&message->instance))
		return zen_refuse(reply, ZEN_DENIED,
				  "it serves counters of amd_l3, amd_df and amd_umc_N only");
	return true;
}
