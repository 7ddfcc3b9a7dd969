// SPDX-License-Identifier: BSD-3-Clause
#include "counting/reader.h"

#include <string.h>

#include "backend/perf.h"

#define WRAP (UINT64_C(1) << 48)
#define HALF_WRAP (WRAP / 2)
#define NO_WRAP_BITS 45 /* neither so many events nor so many nanoseconds can hide a wrap */

#define STILL_NS (20 * NS_PER_MS) /* longer than a kernel's tick */
#define LAG_NS (250 * NS_PER_MS)  /* and than a virtual machine's pauses */
#define FINISH_MS 12

/* In time slices. */
#define WINDOW_SLICES 250
#define JUDGED_SLICES 16
#define SLACK_SLICES 2

#define CROWDED_PERCENT 45 /* of the share that the set's own groups leave each other */

/* One group's part in an update. */
struct step {
	struct zen_reader *reader;
	struct zen_group *group;
	struct zen_reading *reading, *base;
	const struct zen_readers *before;
	const struct zen_snapshot *now;
};

struct zen_group *zen_readers_start(struct zen_readers *readers,
				    const struct zen_snapshot *snapshot)
{
	struct zen_group *failed = NULL;

	for (size_t i = 0, at = 0; i < snapshot->nr_groups; i++) {
		struct zen_reader *reader = &readers->readers[i];

		*reader = (struct zen_reader){ .instance_groups = reader->instance_groups,
					       .repeats = reader->repeats,
					       .lost = !zen_reading_at(snapshot->words, at)->nr,
					       .streak = ZEN_STARVED_SLICES *
							 (int64_t)readers->slice_ns };
		if (reader->lost) {
			zen_group_retire(snapshot->groups[i]);
			failed = failed ? failed : snapshot->groups[i];
		}
		at += ZEN_READING_WORDS(snapshot->groups[i]->nr);
	}
	memcpy(readers->base, snapshot->words, snapshot->nr_words * sizeof(*readers->base));
	readers->began = snapshot->began;
	readers->ended = snapshot->ended;
	return failed;
}

void zen_readers_continue(struct zen_readers *readers, const struct zen_snapshot *snapshot,
			  const struct zen_readers *old, const struct zen_snapshot *old_snapshot)
{
	zen_readers_start(readers, snapshot);
	for (size_t i = 0, at = 0; i < snapshot->nr_groups; i++) {
		size_t words = ZEN_READING_WORDS(snapshot->groups[i]->nr);

		zen_reading_at(readers->base, at)->enabled -= snapshot->began - old->began;
		for (size_t j = 0, old_at = 0; j < old_snapshot->nr_groups; j++) {
			if (old_snapshot->groups[j] == snapshot->groups[i]) {
				memcpy(readers->base + at, old->base + old_at,
				       words * sizeof(uint64_t));
				readers->readers[i].lost = old->readers[j].lost;
			}
			old_at += ZEN_READING_WORDS(old_snapshot->groups[j]->nr);
		}
		at += words;
	}
	readers->began = old->began;
	readers->ended = old->ended;
}

static void measured_nothing(const struct step *s)
{
	s->reading->running = 0;
	memset(s->reading->value, 0, s->group->nr * sizeof(uint64_t));
}

/* Hotplug can break a group up, and its leader then answers for itself alone. */
static unsigned lose(const struct step *s)
{
	s->reader->lost = !s->reading->nr;
	if (!s->reader->lost)
		memcpy(s->base, s->reading, ZEN_READING_WORDS(s->group->nr) * sizeof(uint64_t));
	s->reading->enabled = s->now->began - s->before->began;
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
	uint64_t wrap = surely_48 ? WRAP : HALF_WRAP, most = zen_top_rate(kind) * running;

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

	for (size_t i = 0; i < s->group->nr; i++)
		causes |= kind == ZEN_UMC && zen_is_at_top(s->base->value[i])
				  ? ZEN_SATURATED
				  : mend_count(&s->reading->value[i], kind, s->reading->running);
	if (causes & ZEN_SATURATED)
		zen_group_retire(s->group);
	if (causes & (ZEN_SATURATED | ZEN_BACKWARDS))
		measured_nothing(s);
	return causes;
}

static bool has_moved(const struct zen_group *group, const struct zen_reading *base)
{
	struct zen_group_read reading;

	return zen_perf_read(group->leader, &reading, group->nr) &&
	       reading.enabled != base->enabled;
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
	uint64_t enabled = s->reading->enabled;

	if (enabled || !reader->lag)
		reader->still_since = enabled ? s->now->ended : s->before->ended;
	reader->lag += s->now->began - s->before->began - enabled;
	if (!reader->frozen && reader->lag < LAG_NS &&
	    s->now->began < reader->still_since + STILL_NS)
		return 0;
	reader->frozen = reader->frozen || !has_moved(s->group, s->base);
	if (reader->frozen) {
		s->reading->enabled += reader->lag;
		zen_group_retire(s->group);
	}
	reader->lag = 0;
	return reader->frozen ? ZEN_FROZEN : 0;
}

/* Whether others had most of the set's time, and for longer than the groups' order explains. */
static bool is_crowded(const struct step *s, uint64_t enabled, uint64_t running, uint64_t slack)
{
	uint64_t groups = s->reader->instance_groups;

	return enabled > running * groups + (groups + SLACK_SLICES) * s->before->slice_ns &&
	       100 * (running + slack) * groups < CROWDED_PERCENT * enabled;
}

/* For a span that need not begin or end with a time slice. */
static unsigned judge_share(const struct step *s, uint64_t enabled, uint64_t running)
{
	uint64_t slice_ns = s->before->slice_ns, slack = SLACK_SLICES * slice_ns;

	if (enabled < JUDGED_SLICES * slice_ns || !running)
		return 0;
	if (!s->reader->repeats && 100 * (running + slack) < ZEN_LOW_SHARE_PERCENT * enabled)
		return ZEN_LOW_SHARE;
	return is_crowded(s, enabled, running, slack) ? ZEN_LOW_SHARE : 0;
}

/* For an interval in which the group was not always on the counters. */
static unsigned watch_share(const struct step *s)
{
	uint64_t enabled = s->reading->enabled, running = s->reading->running;
	struct zen_reader *reader = s->reader;
	unsigned causes =
		ZEN_ESTIMATED | judge_share(s, reader->window_enabled, reader->window_running);

	if (running || reader->streak > 0)
		reader->streak = 0;
	if (running)
		return causes | judge_share(s, enabled, running) |
		       (is_crowded(s, enabled, running, 0) ? ZEN_LOW_SHARE : 0);

	/* Each failed attempt to schedule a group counts for an instant, with no running time. */
	measured_nothing(s);
	reader->streak -= (int64_t)enabled;
	if (-reader->streak >= ZEN_STARVED_SLICES * (int64_t)s->before->slice_ns)
		return ZEN_ESTIMATED | ZEN_STARVED;
	return causes | (is_crowded(s, (uint64_t)-reader->streak, 0, 0) ? ZEN_LOW_SHARE : 0);
}

static uint64_t advance(uint64_t *word, uint64_t *base)
{
	uint64_t now = *word;

	*word = now - *base;
	*base = now;
	return *word >> NO_WRAP_BITS | zen_is_at_top(now);
}

/* Returns whether any counter may have wrapped, stuck or gone back. */
static bool subtract(const struct step *s)
{
	uint64_t odd = advance(&s->reading->enabled, &s->base->enabled) |
		       advance(&s->reading->running, &s->base->running);

	for (size_t i = 0; i < s->group->nr; i++)
		odd |= advance(&s->reading->value[i], &s->base->value[i]);
	return odd;
}

static unsigned update(const struct step *s, uint64_t least_ns)
{
	struct zen_reader *reader = s->reader;
	uint64_t slice_ns = s->before->slice_ns, *enabled = &s->reading->enabled;
	unsigned causes = 0;

	if (!s->reading->nr || reader->lost)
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

	if (reader->window_enabled >= WINDOW_SLICES * slice_ns)
		reader->window_enabled = reader->window_running = 0;
	reader->window_enabled += *enabled;
	reader->window_running += s->reading->running;
	if (s->reading->running < *enabled) {
		unsigned share = watch_share(s);

		return causes | (share & ~zen_causes_implied(causes));
	}
	if (*enabled)
		reader->streak = (reader->streak > 0 ? reader->streak : 0) + (int64_t)*enabled;
	return causes || reader->streak < ZEN_STARVED_SLICES * (int64_t)slice_ns
		       ? causes
		       : ZEN_UNMULTIPLEXED;
}

/* Every group saw the time between two snapshots, but for the clocks' drift. */
static uint64_t least_time(const struct zen_readers *readers, const struct zen_snapshot *snapshot)
{
	uint64_t between = snapshot->began - readers->ended;

	return between - between / 128;
}

bool zen_readers_peek(const struct zen_readers *readers, struct zen_snapshot *snapshot)
{
	uint64_t least_ns = least_time(readers, snapshot), bits = 0;

	for (size_t at = 0; at < snapshot->nr_words;) {
		struct zen_reading *now = zen_reading_at(snapshot->words, at);
		const struct zen_reading *base = zen_reading_at(readers->base, at);
		uint64_t nr = now->nr, enabled;

		if (!nr)
			return false;
		enabled = now->enabled - base->enabled;
		if (enabled < least_ns || enabled != now->running - base->running)
			return false;
		now->enabled = now->running = enabled;
		bits |= enabled;
		for (size_t i = 0; i < nr; i++) {
			if (zen_is_at_top(now->value[i]))
				return false;
			now->value[i] -= base->value[i];
			bits |= now->value[i];
		}
		at += ZEN_READING_WORDS(nr);
	}
	return !(bits >> NO_WRAP_BITS);
}

bool zen_readers_update(struct zen_readers *readers, struct zen_snapshot *snapshot)
{
	uint64_t least_ns = least_time(readers, snapshot);
	unsigned all = ZEN_UNMULTIPLEXED;

	for (size_t i = 0, at = 0; i < snapshot->nr_groups; i++) {
		struct step step = { .reader = &readers->readers[i],
				     .group = snapshot->groups[i],
				     .reading = zen_reading_at(snapshot->words, at),
				     .base = zen_reading_at(readers->base, at),
				     .before = readers,
				     .now = snapshot };
		unsigned causes = update(&step, least_ns);

		step.reading->causes = causes;
		all &= causes;
		at += ZEN_READING_WORDS(step.group->nr);
	}
	readers->began = snapshot->began;
	readers->ended = snapshot->ended;
	return all;
}

/* Clears the lag of each group that shows life, and returns whether any is left. */
static bool any_lags(struct zen_readers *readers, const struct zen_snapshot *snapshot)
{
	bool any = false;

	for (size_t i = 0, at = 0; i < snapshot->nr_groups; i++) {
		struct zen_reader *reader = &readers->readers[i];

		if (reader->lag &&
		    ((reader->moved && reader->lag < STILL_NS) ||
		     has_moved(snapshot->groups[i], zen_reading_at(readers->base, at))))
			reader->lag = 0;
		any |= reader->lag != 0;
		at += ZEN_READING_WORDS(snapshot->groups[i]->nr);
	}
	return any;
}

bool zen_readers_finish(struct zen_readers *readers, const struct zen_snapshot *snapshot)
{
	/* A group whose whole domain went offline while it was idle looks starved, and stays so. */
	for (size_t i = 0; i < snapshot->nr_groups; i++)
		if (-readers->readers[i].streak >= ZEN_STARVED_SLICES * (int64_t)readers->slice_ns)
			zen_group_retire(snapshot->groups[i]);

	for (int ms = 0; any_lags(readers, snapshot); ms++) {
		if (ms < FINISH_MS) {
			sleep_for(NS_PER_MS);
			continue;
		}
		for (size_t i = 0; i < snapshot->nr_groups; i++)
			if (readers->readers[i].lag)
				zen_group_retire(snapshot->groups[i]);
		return true;
	}
	return false;
}
