// SPDX-License-Identifier: BSD-3-Clause
#include "counting/cause.h"

#include <string.h>

#include "base/text.h"

#define GAPS (ZEN_NO_TURN | ZEN_NOTHING_SEEN | ZEN_GUESSED)
#define SHARES (ZEN_LOW_SHARE | ZEN_STARVED)
#define AGAINST_RANKS (ZEN_USE_SERVICE | ZEN_USE_ONCE)

static const struct meaning {
	unsigned cause, flag;
	const char *name, *text;
	const char *advice; /* that always holds */
	unsigned remedies, implies;
} meanings[ZEN_CAUSES] = {
	{ .cause = ZEN_ESTIMATED,
	  .flag = ZEN_FLAG_ESTIMATED,
	  .name = "estimated",
	  .text = "the counters were multiplexed, so part of the value is estimated" },
	{ .cause = ZEN_UNCONFIRMED,
	  .flag = ZEN_FLAG_UNCONFIRMED,
	  .name = "unconfirmed",
	  .text = "what this event counts on this machine is unconfirmed",
	  .advice = "see papi_amd_uncore explain" },
	{ .cause = ZEN_NO_TURN,
	  .flag = ZEN_FLAG_NO_TURN,
	  .name = "no_turn",
	  .text = "an event was read before its first time slice, so its value is too low",
	  .advice = "measure longer regions",
	  .remedies = ZEN_COUNT_FEWER | AGAINST_RANKS,
	  .implies = ZEN_NOTHING_SEEN },
	{ .cause = ZEN_NOTHING_SEEN,
	  .flag = ZEN_FLAG_NO_TURN,
	  .name = "nothing_seen",
	  .text = "a multiplexed event saw nothing in its time slices, so its 0 "
		  "may hide traffic between them",
	  .remedies = ZEN_COUNT_FEWER | ZEN_USE_CHANNEL | AGAINST_RANKS },
	{ .cause = ZEN_GUESSED,
	  .flag = ZEN_FLAG_NO_TURN,
	  .name = "guessed",
	  .text = "a region fell wholly between a multiplexed event's time slices, so its value is "
		  "a guess from other regions; only sums over many regions are sound",
	  .advice = "measure longer regions",
	  .remedies = ZEN_COUNT_FEWER | AGAINST_RANKS,
	  .implies = ZEN_NOTHING_SEEN },
	{ .cause = ZEN_UNEVEN,
	  .flag = ZEN_FLAG_UNEVEN,
	  .name = "uneven",
	  .text = "traffic is spread unevenly over multiplexed DRAM channels, "
		  "so short regions were off until their weights had been learned; "
		  "the sum is sound",
	  .advice = "measure longer regions",
	  .remedies = ZEN_USE_CHANNEL },
	{ .cause = ZEN_LOPSIDED,
	  .flag = ZEN_FLAG_UNEVEN,
	  .name = "lopsided",
	  .text = "of the multiplexed DRAM channels, one group saw almost no "
		  "traffic; if the load comes in bursts that keep step with the time slices, "
		  "values may be far off",
	  .remedies = ZEN_USE_CHANNEL,
	  .implies = ZEN_UNEVEN },
	{ .cause = ZEN_LOW_SHARE,
	  .flag = ZEN_FLAG_LOW_SHARE,
	  .name = "low_share",
	  .text = "a counter ran under 25% of the time, or others held the counters for most of a "
		  "region, so values are mostly estimated (see :time=running)",
	  .advice = "look for other users of the counters with papi_amd_uncore doctor",
	  .remedies = ZEN_COUNT_FEWER | AGAINST_RANKS,
	  .implies = ZEN_NOTHING_SEEN },
	{ .cause = ZEN_STARVED,
	  .flag = ZEN_FLAG_LOW_SHARE,
	  .name = "starved",
	  .text = "a counter is starved: it gets no time on the hardware, so values are guesses or "
		  "too low (see :time=running)",
	  .advice = "find what holds the counters with papi_amd_uncore doctor",
	  .remedies = AGAINST_RANKS,
	  .implies = GAPS | ZEN_LOW_SHARE },
	{ .cause = ZEN_FROZEN,
	  .flag = ZEN_FLAG_FROZEN,
	  .name = "frozen",
	  .text = "a counter is frozen or unreadable, as when its CPU goes offline, so values are "
		  "estimated from its last rate, or too low (see :time=running)",
	  .advice = "stop and start the set to reopen it",
	  .implies = GAPS | SHARES },
	{ .cause = ZEN_CLOSED,
	  .flag = ZEN_FLAG_FROZEN,
	  .name = "closed",
	  .text = "the program closed the counters' file descriptors, so the count since the last "
		  "read is lost, and values are guesses or too low",
	  .advice = "start the set after the descriptors have been closed",
	  .implies = GAPS | SHARES | ZEN_FROZEN | ZEN_OWNER_REMOVED },
	{ .cause = ZEN_SATURATED,
	  .flag = ZEN_FLAG_WRAPPED,
	  .name = "saturated",
	  .text = "a memory-controller counter is stuck at 2^48, so values are estimated from its "
		  "last rate",
	  .advice = "stop and start the set to reopen it, or use Linux 6.16 or later",
	  .implies = GAPS | SHARES | ZEN_WRAPPED },
	{ .cause = ZEN_WRAPPED,
	  .flag = ZEN_FLAG_WRAPPED,
	  .name = "wrapped",
	  .text = "a counter went unread for so long that before Linux 6.16 it may have wrapped "
		  "unseen, so values may be too low",
	  .advice = "on such a kernel, read at least every 6 hours" },
	{ .cause = ZEN_BACKWARDS,
	  .flag = ZEN_FLAG_WRAPPED,
	  .name = "backwards",
	  .text = "a counter went backwards, so values are estimated from its last rate",
	  .advice = "stop any tool that writes the counters' MSRs directly",
	  .implies = GAPS },
	{ .cause = ZEN_CAPPED,
	  .flag = ZEN_FLAG_WRAPPED,
	  .name = "capped",
	  .text = "a value has reached 2^63 - 1, the most that it can hold, and stays there",
	  .advice = "reset the set more often" },
	{ .cause = ZEN_INHERITED,
	  .flag = ZEN_FLAG_FROZEN,
	  .name = "inherited",
	  .text = "an event set inherited through fork() does not count in the child",
	  .advice = "to count there, stop it and start it again (the parent is not affected)" },
	{ .cause = ZEN_BLANK,
	  .flag = ZEN_FLAG_DISPUTED,
	  .name = "blank",
	  .text = "a raw event has no :event=N, so it counts event 0, which may be nothing",
	  .advice = "give the event number" },
	{ .cause = ZEN_OWNER_REMOVED,
	  .flag = ZEN_FLAG_OWNER_MISSED,
	  .name = "claims_removed",
	  .text = "the lock file of :once in /dev/shm was removed or closed during the count, so "
		  "a set that started later may have counted the same traffic",
	  .advice = "keep it until the job ends (see RemoveIPC in logind.conf)" },
	{ .cause = ZEN_OWNER_ENDED,
	  .flag = ZEN_FLAG_OWNER_MISSED,
	  .name = "claims_ended",
	  .text = "a set with :once was read after the thread that started it had ended and given "
		  "up its locks, so another set may have counted the same traffic",
	  .advice = "start it in a thread that lasts" },
	{ .cause = ZEN_OWNER_FOREIGN,
	  .flag = ZEN_FLAG_OWNER_MISSED,
	  .name = "claims_foreign",
	  .text = "a :once event reads 0 or too low here, because another process of yours counts "
		  "it, and no launcher says whether that is the same job",
	  .advice = "set PAPI_AMD_UNCORE_JOB to a name of its own for each job" },
	{ .cause = ZEN_DISPUTED,
	  .flag = ZEN_FLAG_DISPUTED,
	  .name = "disputed",
	  .text = "a socket here has several NUMA nodes, and in that mode the memory controllers "
		  "have been seen to count twice the traffic of some and none of the others'",
	  .advice = "run papi_amd_uncore verify, and if they pass, set PAPI_AMD_UNCORE_VIA=umc" },
};

static const struct {
	unsigned remedy;
	const char *text;
} remedy_texts[] = {
	{ ZEN_COUNT_FEWER, "count fewer events" },
	{ ZEN_USE_CHANNEL, "count :channel=N, which needs no multiplexing" },
	{ ZEN_USE_SERVICE, "let ranks share counters through papi_amd_uncore run" },
	{ ZEN_USE_ONCE, "use :once" },
};

static const struct meaning *meaning_of(unsigned cause)
{
	return &meanings[__builtin_ctz(cause)];
}

const char *zen_cause_name(unsigned cause)
{
	return meaning_of(cause)->name;
}

unsigned zen_cause_named(const char *name)
{
	for (size_t i = 0; i < ZEN_CAUSES; i++)
		if (zen_same_word(name, meanings[i].name))
			return meanings[i].cause;
	return zen_same_word(name, "crowded") ? ZEN_LOW_SHARE : 0; /* in version 1 timelines */
}

unsigned zen_causes_flags(unsigned causes)
{
	unsigned flags = 0;

	zen_for_each_cause(cause, causes)
		flags |= meaning_of(cause)->flag;
	return flags;
}

unsigned zen_causes_implied(unsigned causes)
{
	unsigned implied = 0;

	zen_for_each_cause(cause, causes)
		implied |= meaning_of(cause)->implies;
	return implied;
}

/* printf() is not for signal handlers. */
static void add(char text[ZEN_CAUSE_TEXT], const char *joint, const char *words)
{
	strncat(text, joint, ZEN_CAUSE_TEXT - 1 - strlen(text));
	strncat(text, words, ZEN_CAUSE_TEXT - 1 - strlen(text));
}

void zen_cause_describe(char text[ZEN_CAUSE_TEXT], unsigned cause, unsigned remedies)
{
	const struct meaning *meaning = meaning_of(cause);
	const char *joint = "; ";

	text[0] = '\0';
	add(text, "", meaning->text);
	if (meaning->advice) {
		add(text, joint, meaning->advice);
		joint = ", or ";
	}
	for (size_t i = 0; i < ZEN_COUNT(remedy_texts); i++) {
		if (remedies & meaning->remedies & remedy_texts[i].remedy) {
			add(text, joint, remedy_texts[i].text);
			joint = ", or ";
		}
	}
}
