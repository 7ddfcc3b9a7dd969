// SPDX-License-Identifier: BSD-3-Clause
/* Reading and resetting a set, each as cheaply as is safe. */
#include <errno.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/critical.h"
#include "counting/process.h"
#include "counting/set_state.h"

#define LEAST_REUSE_NS 10000u

/* The most that a fast read keeps on the stack, which may be a signal handler's. */
#define FAST_WORDS 384
#define FAST_EVENTS 48

unsigned zen_set_causes(const struct zen_set *set)
{
	return zen_peek(set->causes);
}

static void note_change(struct zen_set *set)
{
	zen_poke(set->changes, zen_peek(set->changes) + 1);
}

void zen_set_begin_reading(struct zen_set *set)
{
	const struct zen_snapshot *snapshot = &set->evlist.snapshot;

	set->learn_at = 0;
	set->fast_until = 0;
	set->in_fast_read = false;
	note_change(set);
	set->cost_ns = snapshot->ended - snapshot->began;
	set->fresh_until = snapshot->began + set->grain_ns;
	set->reuse_until = 0;
	set->reuse_ns = LEAST_REUSE_NS;
	set->behind = false;
	set->busy = false; /* another thread may have been reading it at a fork */
}

/* A set that is scheduled anew at each start could lose its evlist to a signal handler. */
static bool can_read_fast(const struct zen_set *set)
{
	return set->reusable && !set->grain_ns && set->nr_sums <= FAST_EVENTS &&
	       set->evlist.snapshot.nr_words <= FAST_WORDS;
}

/* A run that is not multiplexed is the usual one. Its estimators need only a rate now and then. */
static void count_interval(struct zen_set *set, bool unwanted)
{
	struct zen_evlist *evlist = &set->evlist;
	const struct zen_snapshot *snapshot = &evlist->snapshot;
	bool exact = zen_evlist_read(evlist), quick = exact && snapshot->began < set->learn_at;
	uint64_t cost_ns = snapshot->ended - snapshot->began;
	unsigned causes = 0;

	for_each_sum(sum, set) {
		struct zen_estimator *estimator = &sum->estimator;
		struct zen_gain gain;

		if (!sum->nr_counters)
			continue;
		gain = quick ? zen_estimate_exact(estimator, snapshot->words)
			     : zen_estimate(estimator, snapshot->words, unwanted);
		causes |= zen_sum_add(sum, &gain);
	}
	if (causes & ~zen_peek(set->causes))
		set->causes |= causes;
	if (!quick && zen_reading_at(snapshot->words, 0)->running)
		set->learn_at = snapshot->began + evlist->readers.slice_ns;
	zen_poke(set->fast_until, exact && can_read_fast(set) ? set->learn_at : 0);

	/* The lesser of two costs, as a thread can lose its CPU in the middle of one snapshot. */
	zen_poke(set->reuse_ns, MAX(MIN(cost_ns, set->cost_ns), LEAST_REUSE_NS));
	set->cost_ns = cost_ns;
	zen_poke(set->fresh_until, snapshot->began + set->grain_ns);
}

/*
 * Brings the totals up to date. With @unwanted, a reset will discard what they gain. Given the
 * critical @section that it is in, it may also reschedule the channels.
 */
static void refresh(struct zen_set *set, bool unwanted, const struct zen_critical *section)
{
	int saved = errno;

	if (!zen_peek(set->running))
		return;
	if (set->epoch != zen_process_epoch()) {
		set->causes |= ZEN_INHERITED;
		return;
	}
	if (zen_peek(set->ownership.causes))
		set->causes |= set->ownership.causes;
	if (!set->evlist.snapshot.nr_groups ||
	    atomic_exchange_explicit(&set->busy, true, memory_order_acquire))
		return;
	note_change(set);
	set->evlist.snapshot.hurried = zen_peek(set->in_fast_read);
	zen_poke(set->in_fast_read, false);
	count_interval(set, unwanted);
	if (section && set->evlist.multiplexed && zen_set_reschedule(set, &section->signals))
		count_interval(set, unwanted);
	atomic_store_explicit(&set->busy, false, memory_order_release);
	errno = saved;
}

bool zen_set_end_reading(struct zen_set *set)
{
	if (set->behind)
		refresh(set, false, NULL);
	set->fast_until = 0;
	note_change(set);
	return set->behind;
}

/*
 * A reset that reuses a read loses nothing between the two, but keeps all that has happened since
 * that read's snapshot. So it does that only at once, or while :grain lets the snapshot stand.
 */
static void note_shown(struct zen_set *set, uint64_t now, bool behind)
{
	zen_poke(set->reuse_until, MAX(now + zen_peek(set->reuse_ns), zen_peek(set->fresh_until)));
	zen_poke(set->behind, behind);
}

static unsigned show(struct zen_set *set, long long *value, uint64_t now, bool behind)
{
	for_each_sum(sum, set)
		*value++ = zen_sum_show(sum, zen_sum_latest(sum));
	note_shown(set, now, behind);
	return zen_set_causes(set);
}

/*
 * A critical section costs two system calls. So for one time slice after an interval that was not
 * multiplexed, a read calculates from that interval's end, on the stack, and keeps nothing. A
 * signal handler may then jump out at any point; if it uses the set instead, the fast read is void.
 */
static bool read_fast(struct zen_set *set, long long *value)
{
	uint64_t words[FAST_WORDS], total[FAST_EVENTS];
	unsigned changes = zen_peek(set->changes);
	struct zen_snapshot snapshot;
	int saved = errno;
	size_t nr;
	bool good;

	atomic_signal_fence(memory_order_seq_cst);
	if (zen_now() >= zen_peek(set->fast_until) || zen_peek(set->in_fast_read) ||
	    zen_peek(set->busy) || set->epoch != zen_process_epoch())
		return false;
	zen_poke(set->in_fast_read, true);
	snapshot = set->evlist.snapshot;
	snapshot.words = words;
	zen_snapshot_take(&snapshot);
	errno = saved;

	good = zen_readers_peek(&set->evlist.readers, &snapshot);
	for (nr = 0; good && nr < set->nr_sums; nr++)
		good = zen_sum_peek(&set->sums[nr], words, &total[nr]);
	atomic_signal_fence(memory_order_seq_cst);
	good = good && changes == zen_peek(set->changes);
	if (good) {
		for (size_t i = 0; i < nr; i++)
			value[i] = zen_sum_show(&set->sums[i], total[i]);
		note_shown(set, snapshot.ended, false);
	}
	zen_poke(set->in_fast_read, false);
	return good;
}

unsigned zen_set_read(struct zen_set *set, long long *value)
{
	struct zen_critical saved;
	unsigned causes;

	if (set->grain_ns) {
		uint64_t now = zen_now();

		if (now < zen_peek(set->fresh_until) && set->epoch == zen_process_epoch())
			return show(set, value, now, true);
	}
	if (zen_peek(set->fast_until) && read_fast(set, value))
		return zen_set_causes(set);

	/* A thread that owns none of its :once counters has nothing to read. */
	if (!set->evlist.snapshot.nr_groups) {
		refresh(set, false, NULL);
		return show(set, value, 0, false);
	}
	zen_critical_enter(&saved);
	refresh(set, false, &saved);
	causes = show(set, value, zen_now(), false);
	zen_critical_leave(&saved);
	return causes;
}

unsigned zen_set_reset(struct zen_set *set)
{
	struct zen_critical saved;
	unsigned causes;

	if (!set->evlist.snapshot.nr_groups || zen_now() < zen_peek(set->reuse_until)) {
		note_change(set);
		for_each_sum(sum, set)
			zen_sum_reset(sum, true);
		return zen_set_causes(set);
	}
	zen_critical_enter(&saved);
	refresh(set, true, &saved);
	for_each_sum(sum, set)
		zen_sum_reset(sum, false);
	zen_poke(set->reuse_until, 0);
	causes = zen_set_causes(set);
	zen_critical_leave(&saved);
	return causes;
}

unsigned zen_set_read_totals(struct zen_set *set, long long *total)
{
	struct zen_critical saved;
	unsigned causes;

	zen_critical_enter(&saved);
	refresh(set, false, &saved);
	for_each_sum(sum, set)
		*total++ = zen_sum_total(sum);
	causes = zen_set_causes(set);
	zen_critical_leave(&saved);
	return causes;
}

unsigned zen_set_read_values(struct zen_set *set, struct zen_value *value)
{
	struct zen_critical saved;
	unsigned causes, own;

	zen_critical_enter(&saved);
	refresh(set, false, &saved);
	causes = zen_set_causes(set);
	own = causes & (ZEN_INHERITED | set->ownership.causes);
	for_each_sum(sum, set) {
		*value = zen_sum_value(sum);
		value->causes |= own;
		value++->recent_causes |= own;
		sum->recent_causes = 0;
	}
	zen_critical_leave(&saved);
	return causes;
}
