// SPDX-License-Identifier: BSD-3-Clause
#include "base/flag.h"

#include "base/text.h"

/* In the order of the bits. */
static const struct {
	const char *name, *meaning;
} flags[] = {
	{ "estimated", "The events were multiplexed, so part of the figure is estimated." },
	{ "low_share",
	  "An event was on the counters for under a quarter of the time, so the figure is "
	  "mostly estimated." },
	{ "no_turn",
	  "An event had no time slice that saw the traffic, so the figure is a guess, or "
	  "is not given." },
	{ "uneven",
	  "Traffic is uneven over multiplexed DRAM channels, so short regions may be off." },
	{ "frozen", "A counter stopped counting, so the figure is a guess or too low." },
	{ "wrapped", "A counter overflowed or gave an impossible value." },
	{ "unconfirmed", "Nobody has confirmed what the event counts on this processor." },
	{ "disputed", "There is reason to think that the event miscounts here." },
	{ "approximate", "The event counts something near the quantity, not the quantity itself." },
	{ "scope", "The event covers only a part of the node." },
	{ "not_counted", "An event was not counted, or not everywhere." },
	{ "owner_missed",
	  "The owners of :once counters may not have counted the traffic exactly once." },
	{ "overlap", "Traffic from other phases of the job may be mixed in." },
	{ "some_threads",
	  "Some threads that worked were not counted, so the threads' own figures are too low." },
	{ "nodes_unknown", "Not all of the job's nodes are known." },
	{ "other_traffic", "Other programs' traffic may be in the figure." },
	{ "over_peak", "The figure is above the measured peak." },
	{ "missing",
	  "A file is missing, damaged or of another run, and what it held is left out." },
	{ "cut",
	  "The record ends early or has a gap, and the figure covers only what was recorded." },
	{ "failed", "A rank ended with a failure." },
	{ "mismatched", "A region's end did not match its begin." },
	{ "folded", "The figures of some regions or functions are in another row." },
	{ "peak", "The peak may not be that of the job's nodes." },
	{ "imbalance", "Traffic is spread unevenly over DRAM channels, or time over ranks." },
	{ "hint", "Nothing is wrong. The note tells how to get more from the report." },
};

_Static_assert(ZEN_COUNT(flags) == ZEN_NR_FLAGS, "each flag has a row");

const char *zen_flag_name(unsigned flag)
{
	return flags[__builtin_ctz(flag)].name;
}

const char *zen_flag_meaning(unsigned flag)
{
	return flags[__builtin_ctz(flag)].meaning;
}

unsigned zen_flag_named(const char *name)
{
	for (unsigned i = 0; i < ZEN_NR_FLAGS; i++)
		if (zen_same_word(name, flags[i].name))
			return 1u << i;
	return 0;
}
