/* SPDX-License-Identifier: BSD-3-Clause */
/* The server's side of the protocol: checking what came in, and wording a refusal. */
#ifndef ZEN_DAEMON_MESSAGE_H
#define ZEN_DAEMON_MESSAGE_H

#include "backend/protocol.h"

/* Fills in @reply. Callers use zen_refuse(), which yields false. */
void zen_reply_set(struct zen_reply *reply, enum zen_outcome outcome, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
#define zen_refuse(...) (zen_reply_set(__VA_ARGS__), false)

/*
 * Whether a packet of @size bytes, whose start is in @message, is well formed. If so, its count is
 * within its array, and the name of its instance, if it has one, is that of an uncore PMU.
 */
bool zen_message_check(const struct zen_message *message, size_t size, struct zen_reply *reply);

#endif
