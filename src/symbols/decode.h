/* SPDX-License-Identifier: BSD-3-Clause */
/* What x86-64 code does, as far as trapping it needs. The only user of Zydis. */
#ifndef ZEN_SYMBOLS_DECODE_H
#define ZEN_SYMBOLS_DECODE_H

#include <stddef.h>

#include "recorder/functions/plan.h"

struct text {
	const uint8_t *bytes;
	size_t size;
};

/* Where a function returns, and where its calls do. The offsets are in the text. */
struct flow {
	uint32_t *returns, *after_calls;
	size_t nr_returns, nr_after_calls;
	bool jumps_out; /* or may: a tail call, a .cold part, a switch */
};

/*
 * Follows the function of @size bytes at @start. Only what its entry leads to is taken for code, so
 * data among it is never trapped. Returns NULL, or why it cannot be trapped safely. Either way,
 * @flow is to be freed.
 */
const char *decode_flow(const struct text *text, size_t start, size_t size, struct flow *flow);
void flow_free(struct flow *flow);

/* The instruction at @offset. Its length is 0 if it cannot run elsewhere. */
struct insn decode_insn(const struct text *text, size_t offset);

/* Whether a call instruction can end at @offset. */
bool decode_follows_call(const struct text *text, size_t offset);

/* Whether the text has a system call of its own that sets a signal's action or the mask. */
bool decode_handles_signals(const struct text *text);

#endif
