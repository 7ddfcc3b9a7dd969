/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What may be wrong with a figure. This is the one vocabulary of the components and the tool: a
 * flag has one meaning, and its particular cause goes beside it as text. Safe in a signal handler.
 */
#ifndef ZEN_BASE_FLAG_H
#define ZEN_BASE_FLAG_H

/* A figure's flags are a mask of these. */
enum zen_flag {
	/* From multiplexing. */
	ZEN_FLAG_ESTIMATED = 1 << 0,
	ZEN_FLAG_LOW_SHARE = 1 << 1,
	ZEN_FLAG_NO_TURN = 1 << 2,
	ZEN_FLAG_UNEVEN = 1 << 3,

	/* From the counters and the events. */
	ZEN_FLAG_FROZEN = 1 << 4,
	ZEN_FLAG_WRAPPED = 1 << 5,
	ZEN_FLAG_UNCONFIRMED = 1 << 6,
	ZEN_FLAG_DISPUTED = 1 << 7,
	ZEN_FLAG_APPROXIMATE = 1 << 8,
	ZEN_FLAG_SCOPE = 1 << 9,
	ZEN_FLAG_NOT_COUNTED = 1 << 10,

	/* From deciding whose traffic it was. */
	ZEN_FLAG_OWNER_MISSED = 1 << 11,
	ZEN_FLAG_OVERLAP = 1 << 12,
	ZEN_FLAG_SOME_THREADS = 1 << 13,
	ZEN_FLAG_NODES_UNKNOWN = 1 << 14,
	ZEN_FLAG_OTHER_TRAFFIC = 1 << 15,
	ZEN_FLAG_OVER_PEAK = 1 << 16,

	/* From the job and its files. */
	ZEN_FLAG_MISSING = 1 << 17,
	ZEN_FLAG_CUT = 1 << 18,
	ZEN_FLAG_FAILED = 1 << 19,
	ZEN_FLAG_MISMATCHED = 1 << 20,
	ZEN_FLAG_FOLDED = 1 << 21,
	ZEN_FLAG_PEAK = 1 << 22,

	/* Nothing is wrong with the figure. */
	ZEN_FLAG_IMBALANCE = 1 << 23,
	ZEN_FLAG_HINT = 1 << 24,
};

#define ZEN_NR_FLAGS 25

#define zen_for_each_flag(flag, flags)                                     \
	for (unsigned flag = 1; (flag) < 1u << ZEN_NR_FLAGS; (flag) <<= 1) \
		if ((flags) & (flag))

/* One word for files and fields, such as "no_turn". It never changes. */
const char *zen_flag_name(unsigned flag);

/* One sentence. The table in docs/flags.md is made from these. */
const char *zen_flag_meaning(unsigned flag);

/* The flag that has @name, or 0. */
unsigned zen_flag_named(const char *name);

#endif
