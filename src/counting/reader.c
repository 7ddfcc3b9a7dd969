// SPDX-License-Identifier: BSD-3-Clause
#include "counting/reader.h"

#include <string.h>

#include "backend/perf.h"

#define WRAP (UINT64_C(1) << 48)
#define HALF_WRAP (WRAP / 2)
#define NO_WRAP_BITS 45 /* neither so many events nor so many nanoseconds can hide a wrap */

/* Events per nanosecond that no counter passes: one or two in a tick of its instance's clock. */
static const uint64_t top_rate[ZEN_KINDS] = { [ZEN_L3] = 8, [ZEN_DF] = 2, [ZEN_UMC] = 4 };

#define STILL_NS (20 * NS_PER_MS) /* longer than a kernel's tick */
#define LAG_NS (250 * NS_PER_MS)  /* and than a virtual machine's pauses */
#define FINISH_MS 12

/* In turns of the kernel's rotation. */
#define WINDOW_TURNS 250
#define JUDGED_TURNS 16
#define SLACK_TURNS 2

#define CROWDED_PERCENT 45 /* of the share that the set's own groups leave each other */

/* One group's part in an update. */
struct step {
	struct zen_reader *reader;
	struct zen_group *group;
	uint64_t *word, *base;
	const struct zen_readers *before;
	const struct zen_snapshot *now;
};

struct zen_group *zen_readers_start(struct zen_readers *readers,
				    const struct zen_snapshot *snapshot)
{
	const uint64_t *word = snapshot->word;
	struct zen_group *failed = NULL;

	for (size_t i = 0; i < snapshot->groups; i++) {
		struct zen_reader *reader = &readers->reader[i];

		*reader = (struct zen_reader){ .instance_groups = reader->instance_groups,
					       .streak = ZEN_STARVED_SLICES *
							 (int64_t)readers->slice_ns };
		if (!word[ZEN_WORD_COUNT]) {
			zen_group_retire(snapshot->group[i]);
			failed = failed ? failed : snapshot->group[i];
		}
		word += ZEN_WORD_VALUES + snapshot->group[i]->count;
	}
	for (size_t i = 0; i < snapshot->words; i++)
		readers->base[i] = snapshot->word[i];
	readers->began = snapshot->began;
	readers->ended = snapshot->ended;
	return failed;
}

static void measured_nothing(const struct step *s)
{
	memset(&s->word[ZEN_WORD_RUNNING], 0, (1 + s->group->count) * sizeof(*s->word));
}

/* Hotplug can break a group up, and its leader then answers for itself alone. */
static unsigned lose(const struct step *s)
{
	s->reader->lost = !s->word[ZEN_WORD_COUNT];
	if (!s->reader->lost)
		memcpy(s->base, s->word, (ZEN_WORD_VALUES + s->group->count) * sizeof(*s->word));
	s->word[ZEN_WORD_ENABLED] = s->now->began - s->before->began;
	measured_nothing(s);
	zen_group_retire(s->group);
	return zen_group_is_closed(s->group) ? ZEN_CLOSED : ZEN_FROZEN;
}

/*
 * The driver adds up signed differences of 48 bits, or for a memory controller of 47
 * (amd_uncore_umc_read() in Linux 6.12.122). So a difference with its top bit set loses a whole
 * wrap. Before Linux 6.16 (6d937e044bc9, 2492e5aba2be) the driver reads a counter only when we do,
 * and lets a controller's stick at the top.
 */
static unsigned mend_count(uint64_t *delta, enum zen_kind kind, uint64_t running)
{
	bool fell = (int64_t)*delta < 0;
	bool surely_48 = kind != ZEN_UMC || (fell && -*delta > HALF_WRAP / 2);
	uint64_t wrap = surely_48 ? WRAP : HALF_WRAP, most = top_rate[kind] * running;

	/* A small step back, too soon for a wrap, is someone clearing the register. */
	if (fell && -*delta < wrap / 4 && *delta % wrap > most)
		return ZEN_BACKWARDS;
	if (fell)
		*delta %= wrap;
	return *delta + wrap <= most ? ZEN_WRAPPED : 0;
}

static unsigned mend_counts(const struct step *s)
{
	enum zen_kind kind = s->group->instance.kind;
	unsigned causes = 0;

	for (size_t i = ZEN_WORD_VALUES; i < ZEN_WORD_VALUES + s->group->count; i++)
		causes |= kind == ZEN_UMC && zen_is_at_top(s->base[i])
				  ? ZEN_SATURATED
				  : mend_count(&s->word[i], kind, s->word[ZEN_WORD_RUNNING]);
	if (causes & ZEN_SATURATED)
		zen_group_retire(s->group);
	if (causes & (ZEN_SATURATED | ZEN_BACKWARDS))
		measured_nothing(s);
	return causes;
}

static bool has_moved(const struct zen_group *group, const uint64_t *base)
{
	struct zen_group_read reading;

	return zen_perf_read(group->leader, &reading, group->count) &&
	       reading.enabled != base[ZEN_WORD_ENABLED];
}

/*
 * When a CPU goes offline, its events can stop with no error: the count and both times stand still
 * (Linux 6.12.95, and any kernel once the whole domain is gone). Only our own clock shows that. But
 * where the kernel distrusts the TSC, its time can also stand until the next tick and then catch
 * up, so a small lag is left for later reads to judge.
 */
static unsigned mend_time(const struct step *s)
{
	struct zen_reader *reader = s->reader;
	uint64_t enabled = s->word[ZEN_WORD_ENABLED];

	if (enabled || !reader->lag)
		reader->still_since = enabled ? s->now->ended : s->before->ended;
	reader->lag += s->now->began - s->before->began - enabled;
	if (!reader->frozen && reader->lag < LAG_NS &&
	    s->now->began < reader->still_since + STILL_NS)
		return 0;
	reader->frozen = reader->frozen || !has_moved(s->group, s->base);
	if (reader->frozen) {
		s->word[ZEN_WORD_ENABLED] += reader->lag;
		zen_group_retire(s->group);
	}
	reader->lag = 0;
	return reader->frozen ? ZEN_FROZEN : 0;
}

/* Whether others had most of the set's time, and for longer than the order of turns explains. */
static bool is_crowded(const struct step *s, uint64_t enabled, uint64_t running, uint64_t slack)
{
	uint64_t groups = s->reader->instance_groups;

	return enabled > running * groups + (groups + SLACK_TURNS) * s->before->slice_ns &&
	       100 * (running + slack) * groups < CROWDED_PERCENT * enabled;
}

/* For a span that need not begin or end with a turn. */
static unsigned judge_share(const struct step *s, uint64_t enabled, uint64_t running)
{
	uint64_t slice_ns = s->before->slice_ns, slack = SLACK_TURNS * slice_ns;

	if (enabled < JUDGED_TURNS * slice_ns || !running)
		return 0;
	if (100 * (running + slack) < ZEN_LOW_SHARE_PERCENT * enabled)
		return ZEN_LOW_SHARE;
	return is_crowded(s, enabled, running, slack) ? ZEN_CROWDED : 0;
}

/* For an interval in which the group was not always on the counters. */
static unsigned watch_share(const struct step *s)
{
	uint64_t enabled = s->word[ZEN_WORD_ENABLED], running = s->word[ZEN_WORD_RUNNING];
	struct zen_reader *reader = s->reader;
	unsigned causes =
		ZEN_ESTIMATED | judge_share(s, reader->window_enabled, reader->window_running);

	if (running || reader->streak > 0)
		reader->streak = 0;
	if (running)
		return causes | judge_share(s, enabled, running) |
		       (is_crowded(s, enabled, running, 0) ? ZEN_CROWDED : 0);

	/* Each failed attempt to schedule a group counts for an instant, with no running time. */
	measured_nothing(s);
	reader->streak -= (int64_t)enabled;
	if (-reader->streak >= ZEN_STARVED_SLICES * (int64_t)s->before->slice_ns)
		return ZEN_ESTIMATED | ZEN_STARVED;
	return causes | (is_crowded(s, (uint64_t)-reader->streak, 0, 0) ? ZEN_CROWDED : 0);
}

/* Returns whether any counter may have wrapped, stuck or gone back. */
static bool subtract(const struct step *s)
{
	uint64_t odd = 0;

	for (size_t i = ZEN_WORD_ENABLED; i < ZEN_WORD_VALUES + s->group->count; i++) {
		uint64_t value = s->word[i];

		s->word[i] = value - s->base[i];
		s->base[i] = value;
		odd |= s->word[i] >> NO_WRAP_BITS | zen_is_at_top(value);
	}
	return odd;
}

static unsigned update(const struct step *s, uint64_t least_ns)
{
	struct zen_reader *reader = s->reader;
	uint64_t slice_ns = s->before->slice_ns, *enabled = &s->word[ZEN_WORD_ENABLED];
	unsigned causes = 0;

	if (!s->word[ZEN_WORD_COUNT] || reader->lost)
		return ZEN_ESTIMATED | lose(s);
	if (subtract(s))
		causes = mend_counts(s);
	reader->moved |= *enabled != 0;
	if (*enabled && *enabled >= least_ns) {
		reader->lag = 0;
		reader->frozen = false;
	} else {
		causes |= mend_time(s);
	}

	if (reader->window_enabled >= WINDOW_TURNS * slice_ns)
		reader->window_enabled = reader->window_running = 0;
	reader->window_enabled += *enabled;
	reader->window_running += s->word[ZEN_WORD_RUNNING];
	if (s->word[ZEN_WORD_RUNNING] < *enabled) {
		unsigned share = watch_share(s);

		return causes | (share & ~zen_causes_implied(causes));
	}
	if (*enabled)
		reader->streak = (reader->streak > 0 ? reader->streak : 0) + (int64_t)*enabled;
	return causes || reader->streak < ZEN_STARVED_SLICES * (int64_t)slice_ns ? causes
										 : ZEN_CALM;
}

/* Every group saw the time between two snapshots, but for the clocks' drift. */
static uint64_t least_time(const struct zen_readers *readers, const struct zen_snapshot *snapshot)
{
	uint64_t between = snapshot->began - readers->ended;

	return between - between / 128;
}

bool zen_readers_glance(const struct zen_readers *readers, struct zen_snapshot *snapshot)
{
	uint64_t least_ns = least_time(readers, snapshot), *word = snapshot->word, bits = 0;
	const uint64_t *base = readers->base, *end = word + snapshot->words;

	while (word < end) {
		size_t words = ZEN_WORD_VALUES + word[ZEN_WORD_COUNT];
		uint64_t enabled = word[ZEN_WORD_ENABLED] - base[ZEN_WORD_ENABLED];

		if (!word[ZEN_WORD_COUNT] || enabled < least_ns ||
		    enabled != word[ZEN_WORD_RUNNING] - base[ZEN_WORD_RUNNING])
			return false;
		word[ZEN_WORD_ENABLED] = word[ZEN_WORD_RUNNING] = enabled;
		bits |= enabled;
		for (size_t w = ZEN_WORD_VALUES; w < words; w++) {
			if (zen_is_at_top(word[w]))
				return false;
			word[w] -= base[w];
			bits |= word[w];
		}
		word += words;
		base += words;
	}
	return !(bits >> NO_WRAP_BITS);
}

bool zen_readers_update(struct zen_readers *readers, struct zen_snapshot *snapshot)
{
	uint64_t least_ns = least_time(readers, snapshot);
	unsigned calm = ZEN_CALM;

	for (size_t i = 0, at = 0; i < snapshot->groups; i++) {
		struct step step = { .reader = &readers->reader[i],
				     .group = snapshot->group[i],
				     .word = snapshot->word + at,
				     .base = readers->base + at,
				     .before = readers,
				     .now = snapshot };
		unsigned causes = update(&step, least_ns);

		step.word[ZEN_WORD_CAUSES] = causes;
		calm &= causes;
		at += ZEN_WORD_VALUES + step.group->count;
	}
	readers->began = snapshot->began;
	readers->ended = snapshot->ended;
	return calm;
}

/* Clears the lag of each group that shows life, and returns whether any is left. */
static bool any_lags(struct zen_readers *readers, const struct zen_snapshot *snapshot)
{
	const uint64_t *base = readers->base;
	bool any = false;

	for (size_t i = 0; i < snapshot->groups; i++) {
		struct zen_reader *reader = &readers->reader[i];

		if (reader->lag && ((reader->moved && reader->lag < STILL_NS) ||
				    has_moved(snapshot->group[i], base)))
			reader->lag = 0;
		any |= reader->lag != 0;
		base += ZEN_WORD_VALUES + snapshot->group[i]->count;
	}
	return any;
}

bool zen_readers_finish(struct zen_readers *readers, const struct zen_snapshot *snapshot)
{
	/* A group whose whole domain went offline while it was idle looks starved, and stays so. */
	for (size_t i = 0; i < snapshot->groups; i++)
		if (-readers->reader[i].streak >= ZEN_STARVED_SLICES * (int64_t)readers->slice_ns)
			zen_group_retire(snapshot->group[i]);

	for (int ms = 0; any_lags(readers, snapshot); ms++) {
		if (ms < FINISH_MS) {
			sleep_for(NS_PER_MS);
			continue;
		}
		for (size_t i = 0; i < snapshot->groups; i++)
			if (readers->reader[i].lag)
				zen_group_retire(snapshot->group[i]);
		return true;
	}
	return false;
}
