// SPDX-License-Identifier: BSD-3-Clause
#include "profile/count.h"

#include <math.h>

#include "counting/cause.h"

/* clang-format off */
static const struct {
	unsigned reason, flag;
	const char *text;
} reasons[] = {
	{ REASON_LOST, ZEN_FLAG_MISSING,
	  "A record is missing or damaged. What it held is left out, and the sums that need it are "
	  "unknown." },
	{ REASON_CUT, ZEN_FLAG_CUT,
	  "A timeline has no end: the job was killed, or still runs. The figures go as far as its "
	  "last sample." },
	{ REASON_NODES_UNKNOWN, ZEN_FLAG_NODES_UNKNOWN,
	  "Each rank counted its whole node, and the files do not say which ranks share one. So "
	  "there are no totals, and rates are those of an average node. Give --ranks-per-node N." },
	{ REASON_PEAK_NODES, ZEN_FLAG_NODES_UNKNOWN,
	  "The share of peak needs the number of nodes. Give --ranks-per-node N." },
	{ REASON_LOCAL, ZEN_FLAG_SCOPE,
	  "Each thread counted the domains local to it, and the files do not say which threads "
	  "share one. Add :once to the event." },
	{ REASON_OWNER_MISSED, ZEN_FLAG_OWNER_MISSED,
	  "A thread that owns :once counters missed some or all calls of this region, so its "
	  "traffic is unknown. Mark the region in every rank, or use `papi_amd_uncore run`." },
	{ REASON_OVERLAP, ZEN_FLAG_OVERLAP,
	  "Ranks or threads were in this region at different times, and the node's counters cannot "
	  "tell whose traffic they saw. Put a barrier just inside each end of the region." },
	{ REASON_IN_TURN, ZEN_FLAG_OVERLAP,
	  "Ranks or processes may have been in this region one after another, or in different "
	  "runs, so none saw all of it." },
	{ REASON_SOME_RANKS, ZEN_FLAG_OVERLAP,
	  "Only some ranks entered this region. Node-wide counts include what the node's other "
	  "ranks did meanwhile, so flops a byte is unknown." },
	{ REASON_TIMELINES_OVERLAP, ZEN_FLAG_OVERLAP,
	  "A node has timelines that overlap, as when its ranks are in separate containers. The "
	  "figures are of the longest." },
	{ REASON_SOME_THREADS, ZEN_FLAG_SOME_THREADS,
	  "Threads that were not counted in this region worked, or may have. Their flops and own "
	  "reads are missing, so flops a byte is unknown. `papi_amd_uncore run` counts every thread "
	  "that loads its library." },
	{ REASON_NOT_EVERYWHERE, ZEN_FLAG_NOT_COUNTED,
	  "An event was counted only for other rows, or only by some ranks or nodes, so it is "
	  "unknown here." },
	{ REASON_NEGATIVE, ZEN_FLAG_WRAPPED,
	  "A count is below zero, so it is unknown." },
	{ REASON_OTHER_TRAFFIC, ZEN_FLAG_OTHER_TRAFFIC,
	  "The node moved far more than the job's own threads read. The rest is from other jobs, "
	  "threads that were not counted, the kernel or devices." },
	{ REASON_OWN_EXCEEDS, ZEN_FLAG_OVERLAP,
	  "The job's threads read far more than the node's counters saw, as when they enter a "
	  "region one after another. The node's counts may be low, so flops a byte is unknown." },
	{ REASON_NO_TURN, ZEN_FLAG_NO_TURN,
	  "An event had no time slice on some counters, or was not read again within its :grain, "
	  "so its count is unknown." },
	{ REASON_ESTIMATED, ZEN_FLAG_ESTIMATED,
	  "Events were multiplexed, so their counts are estimated from part of the time." },
	{ REASON_LOW_SHARE, ZEN_FLAG_LOW_SHARE,
	  "Events had the counters for so little of the time that their counts are rough "
	  "estimates. `papi_amd_uncore doctor` looks for other perf users." },
	{ REASON_OVER_PEAK, ZEN_FLAG_OVER_PEAK,
	  "This is above the peak, which may be from another kind of node, or from a busy one. The "
	  "peak's flops are in double precision." },
	{ REASON_UPPER_BOUND, ZEN_FLAG_OTHER_TRAFFIC,
	  "Other programs kept CPUs busy, and the threads' own reads were not counted. So the "
	  "traffic is only an upper bound." },
	{ REASON_OPEN, ZEN_FLAG_CUT,
	  "A call of this region had not ended when the record did, and counts up to then." },
	{ REASON_MISMATCHED, ZEN_FLAG_MISMATCHED,
	  "An end did not match this region's begin, so it may cover more than was meant." },
	{ REASON_FOLDED, ZEN_FLAG_FOLDED,
	  "This row stands for the regions that the table had no room for." },
	{ REASON_OTHER_NODES, ZEN_FLAG_NODES_UNKNOWN,
	  "The job may have had ranks on nodes that were not recorded, so the sums over all of it "
	  "are unknown." },
	{ REASON_PART_EXCEEDS, ZEN_FLAG_CUT,
	  "A region counted more than the whole run did, as when work is left in the background. So "
	  "that count of the whole run is unknown." },
	{ REASON_UNCOUNTED_CALLS, ZEN_FLAG_ESTIMATED,
	  "Threads did not read their own counters at every begin and end, so those counts are "
	  "estimated from the calls at which they did. `run --overhead` allows more reads." },
	{ REASON_NO_OWN_READS, ZEN_FLAG_OTHER_TRAFFIC,
	  "Other programs kept CPUs busy, and the threads' own counters saw no read at all, so the "
	  "job's traffic is not known. Check them with verify --own." },
};
/* clang-format on */

_Static_assert(sizeof(reasons) == NR_REASONS * sizeof(*reasons), "each reason has a row");
_Static_assert(NR_REASONS < 32, "a loop over their bits must end");

const struct count no_count = {
	.value = NAN,
	.low = NAN,
	.high = NAN,
	.self = NAN,
	.exact = NAN,
	.rate = NAN,
	.enabled_ns = NAN,
	.running_ns = NAN,
};

struct count count_of(long double value)
{
	struct count count = no_count;

	count.value = value;
	count.counted = true;
	return count;
}

double count_share(const struct count *count)
{
	double share = count->enabled_ns != 0 ? count->running_ns / count->enabled_ns : 0;

	return share > 1 ? 1 : share;
}

void count_add(struct count *count, const struct count *more)
{
	if (count->counted != more->counted) {
		count->counted = true;
		count_forget(count, REASON_NOT_EVERYWHERE);
	}
	if (isnan(count_share(count)) || count_share(more) < count_share(count)) {
		count->enabled_ns = more->enabled_ns;
		count->running_ns = more->running_ns;
	}
	count->value += more->value;
	count->low += more->low;
	count->high += more->high;
	count->self += more->self;
	count->exact += more->exact;
	count->rate += more->rate;
	count->missing = count->missing ? count->missing : more->missing;
	count->causes |= more->causes;
	count->reasons |= more->reasons;
	count->per_node |= more->per_node;
}

void count_forget(struct count *count, unsigned reason)
{
	if (!count->counted)
		return;
	count->value = NAN;
	count->low = count->high = count->self = count->exact = count->rate = NAN;
	count->reasons |= reason;
}

unsigned count_flags(const struct count *count)
{
	return zen_causes_flags(count->causes) | reasons_flags(count->reasons);
}

unsigned reasons_flags(unsigned mask)
{
	unsigned flags = 0;

	for (size_t i = 0; i < NR_REASONS; i++)
		if (mask & reasons[i].reason)
			flags |= reasons[i].flag;
	return flags;
}

const char *reason_text(unsigned reason)
{
	return reasons[__builtin_ctz(reason)].text;
}
