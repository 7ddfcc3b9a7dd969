/* SPDX-License-Identifier: BSD-3-Clause */
/* One event's count in one row of a profile, and what may be wrong with it. */
#ifndef ZEN_PROFILE_COUNT_H
#define ZEN_PROFILE_COUNT_H

#include <stdbool.h>

#include "base/flag.h"

/* The tool's causes of a flag; counting/cause.h has the core's. A set of them is a mask. */
enum reason {
	REASON_LOST = 1 << 0,
	REASON_CUT = 1 << 1,
	REASON_NODES_UNKNOWN = 1 << 2,
	REASON_PEAK_NODES = 1 << 3,
	REASON_LOCAL = 1 << 4,
	REASON_OWNER_MISSED = 1 << 5,
	REASON_OVERLAP = 1 << 6,
	REASON_IN_TURN = 1 << 7,
	REASON_SOME_RANKS = 1 << 8,
	REASON_TIMELINES_OVERLAP = 1 << 9,
	REASON_SOME_THREADS = 1 << 10,
	REASON_NOT_EVERYWHERE = 1 << 11,
	REASON_NEGATIVE = 1 << 12,
	REASON_OTHER_TRAFFIC = 1 << 13,
	REASON_OWN_EXCEEDS = 1 << 14,
	REASON_NO_TURN = 1 << 15,
	REASON_ESTIMATED = 1 << 16,
	REASON_LOW_SHARE = 1 << 17,
	REASON_OVER_PEAK = 1 << 18,
	REASON_UPPER_BOUND = 1 << 19,
	REASON_OPEN = 1 << 20,
	REASON_MISMATCHED = 1 << 21,
	REASON_FOLDED = 1 << 22,
	REASON_OTHER_NODES = 1 << 23,
	REASON_PART_EXCEEDS = 1 << 24,
	REASON_UNCOUNTED_CALLS = 1 << 25,
	REASON_NO_OWN_READS = 1 << 26,
};

#define NR_REASONS 27

struct count {
	long double value; /* exact below 2^64, and no sum overflows */
	double low, high;  /* the true count lies between these */
	double self;	   /* of @value, what lay outside the regions inside the row */
	double exact;	   /* of @value, what was counted while nothing else ran */
	double rate;	   /* a second: of each node over the time that it was counted, added up */
	double enabled_ns, running_ns; /* on the node where the second is the least share */
	const char *missing;	       /* stat: why there is no value; or NULL */
	unsigned causes;	       /* a mask of enum zen_cause */
	unsigned reasons;	       /* a mask of enum reason */
	bool counted;
	bool per_node; /* @rate is an average node's, since it is not known how many there are */
};

/* Not counted, and NAN throughout. */
extern const struct count no_count;

/* A count of @value, which may be NAN, with nothing else known. */
struct count count_of(long double value);

/* Adds @more to @count. If only one of them was counted, the result is unknown. */
void count_add(struct count *count, const struct count *more);

/* Makes @count unknown, if it was counted, and says why. */
void count_forget(struct count *count, unsigned reason);

/* The share of the time that was counted and not estimated, from 0 to 1; or NAN. */
double count_share(const struct count *count);

/* The flags that @count's causes and reasons raise. */
unsigned count_flags(const struct count *count);

/* The flags that @reasons raise, and the sentences for one of them. */
unsigned reasons_flags(unsigned reasons);
const char *reason_text(unsigned reason);

#endif
