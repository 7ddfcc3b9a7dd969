/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What may be wrong with a value. The core only finds the causes: the adapter turns them into lines
 * on standard error, and the tool into flags. All of this is safe in a signal handler.
 */
#ifndef ZEN_COUNTING_CAUSE_H
#define ZEN_COUNTING_CAUSE_H

#include <stddef.h>

#include "base/flag.h"

/* Below this, a value is mostly estimated. Four multiplexed groups get just under 25% each. */
#define ZEN_LOW_SHARE_PERCENT 24

/* A value's causes are a mask of these. */
enum zen_cause {
	ZEN_ESTIMATED = 1 << 0,
	ZEN_UNCONFIRMED = 1 << 1, /* zen_request_unconfirmed() says why */

	/* From multiplexing. */
	ZEN_NO_TURN = 1 << 2,
	ZEN_NOTHING_SEEN = 1 << 3,
	ZEN_GUESSED = 1 << 4,
	ZEN_UNEVEN = 1 << 5,
	ZEN_LOPSIDED = 1 << 6,
	ZEN_LOW_SHARE = 1 << 7,
	ZEN_STARVED = 1 << 8,

	/* From the counters. */
	ZEN_FROZEN = 1 << 9,
	ZEN_CLOSED = 1 << 10,
	ZEN_SATURATED = 1 << 11,
	ZEN_WRAPPED = 1 << 12,
	ZEN_BACKWARDS = 1 << 13,
	ZEN_CAPPED = 1 << 14,

	/* From the way the set is used. */
	ZEN_INHERITED = 1 << 15,
	ZEN_BLANK = 1 << 16,
	ZEN_OWNER_REMOVED = 1 << 17,
	ZEN_OWNER_ENDED = 1 << 18,
	ZEN_OWNER_FOREIGN = 1 << 19,
	ZEN_DISPUTED = 1 << 20, /* unconfirmed, and with evidence against it */
};

#define ZEN_CAUSES 21

/* Those that are a reason to distrust a value. A sound estimate is none. */
#define ZEN_WARNINGS (((1u << ZEN_CAUSES) - 1) & ~(unsigned)(ZEN_ESTIMATED | ZEN_UNCONFIRMED))

#define zen_for_each_cause(cause, causes)                                   \
	for (unsigned cause = 1; (cause) < 1u << ZEN_CAUSES; (cause) <<= 1) \
		if ((causes) & (cause))

/* Advice that some users already follow, and so must not be given. Also a mask. */
enum zen_remedy {
	ZEN_COUNT_FEWER = 1 << 0,
	ZEN_USE_CHANNEL = 1 << 1,
	ZEN_USE_SERVICE = 1 << 2,
	ZEN_USE_ONCE = 1 << 3,
};

/* One word for files and fields, such as "no_turn". It never changes. */
const char *zen_cause_name(unsigned cause);

/* The cause that has @name, or had it in a stored file; or 0. */
unsigned zen_cause_named(const char *name);

/* The flags that @causes raise. */
unsigned zen_causes_flags(unsigned causes);

/* The causes that follow from one of @causes, and need no words of their own beside it. */
unsigned zen_causes_implied(unsigned causes);

/* Writes one line, with no full stop: the cause, and what to do, leaving out all but @remedies. */
#define ZEN_CAUSE_TEXT 400
void zen_cause_describe(char text[ZEN_CAUSE_TEXT], unsigned cause, unsigned remedies);

#endif
