// SPDX-License-Identifier: BSD-3-Clause
/* Reading and resetting a set, each as cheaply as is safe. */
#include <errno.h>

#include "base/clock.h"
#include "base/critical.h"
#include "counting/process.h"
#include "counting/set_state.h"

#define LEAST_REUSE_NS 10000u

/* The most that a glance keeps on the stack, which may be a signal handler's. */
#define GLANCE_WORDS 384
#define GLANCE_EVENTS 48

/* With a grain, a fresh reset would discard all that the read before it was behind by. */
static uint64_t least_reuse(const struct zen_set *set)
{
	return set->grain_ns > LEAST_REUSE_NS ? set->grain_ns : LEAST_REUSE_NS;
}

static void note_change(struct zen_set *set)
{
	zen_poke(set->changes, zen_peek(set->changes) + 1);
}

void zen_set_begin_reading(struct zen_set *set)
{
	const struct zen_snapshot *snapshot = &set->lease.snapshot;

	set->learn_at = 0;
	set->glance_until = 0;
	set->glancing = false;
	note_change(set);
	set->cost_ns = snapshot->ended - snapshot->began;
	set->fresh_until = snapshot->began + set->grain_ns;
	set->shown_at = 0;
	set->reuse_ns = least_reuse(set);
	set->behind = false;
	set->busy = false; /* another thread may have been reading it at a fork */
}

/* A set that is planned anew at each start could lose its lease to a handler in mid glance. */
static bool can_glance(const struct zen_set *set)
{
	return set->reusable && !set->grain_ns && set->count <= GLANCE_EVENTS &&
	       set->lease.snapshot.words <= GLANCE_WORDS;
}

/* A calm run is the usual one, and its estimators need only a rate now and then. */
static void count_interval(struct zen_set *set, bool unwanted)
{
	struct zen_lease *lease = &set->lease;
	const struct zen_snapshot *snapshot = &lease->snapshot;
	bool calm = zen_lease_read(lease), quick = calm && snapshot->began < set->learn_at;
	uint64_t cost_ns = snapshot->ended - snapshot->began, reuse_ns;
	unsigned causes = 0;

	for_each_sum(sum, set) {
		struct zen_estimator *estimator = &sum->estimator;
		struct zen_gain gain;

		if (!estimator->terms)
			continue;
		gain = quick ? zen_estimate_calm(estimator, snapshot->word)
			     : zen_estimate(estimator, snapshot->word, unwanted);
		causes |= zen_sum_add(sum, &gain);
	}
	if (causes & ~zen_peek(set->causes))
		set->causes |= causes;
	if (!quick && snapshot->word[ZEN_WORD_RUNNING])
		set->learn_at = snapshot->began + lease->readers.slice_ns;
	zen_poke(set->glance_until, calm && can_glance(set) ? set->learn_at : 0);

	/* The lesser of two costs, as a thread can lose its CPU in the middle of one snapshot. */
	reuse_ns = cost_ns < set->cost_ns ? cost_ns : set->cost_ns;
	set->cost_ns = cost_ns;
	zen_poke(set->reuse_ns, reuse_ns > least_reuse(set) ? reuse_ns : least_reuse(set));
	zen_poke(set->fresh_until, snapshot->began + set->grain_ns);
}

/* Brings the totals up to date. With @unwanted, a reset will discard what they gain. */
static void refresh(struct zen_set *set, bool unwanted)
{
	int saved = errno;

	if (!zen_peek(set->running))
		return;
	if (set->epoch != zen_process_epoch()) {
		set->causes |= ZEN_INHERITED;
		return;
	}
	if (zen_peek(set->claims.causes))
		set->causes |= set->claims.causes;
	if (!set->lease.snapshot.groups ||
	    atomic_exchange_explicit(&set->busy, true, memory_order_acquire))
		return;
	note_change(set);
	set->lease.snapshot.hurried = zen_peek(set->glancing);
	zen_poke(set->glancing, false);
	count_interval(set, unwanted);
	atomic_store_explicit(&set->busy, false, memory_order_release);
	errno = saved;
}

bool zen_set_end_reading(struct zen_set *set)
{
	if (set->behind)
		refresh(set, false);
	set->glance_until = 0;
	note_change(set);
	return set->behind;
}

static void note_shown(struct zen_set *set, uint64_t now, bool behind)
{
	zen_poke(set->shown_at, now);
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
 * A critical section costs two system calls. So for a turn after a calm interval, a read first
 * tries a glance: it reckons from that interval's end, on the stack, and keeps nothing. A handler
 * may then jump out at any point; if it uses the set instead, the glance is void.
 */
static bool glance(struct zen_set *set, long long *value)
{
	uint64_t word[GLANCE_WORDS], total[GLANCE_EVENTS];
	unsigned changes = zen_peek(set->changes);
	struct zen_snapshot snapshot;
	int saved = errno;
	size_t count;
	bool good;

	atomic_signal_fence(memory_order_seq_cst);
	if (zen_now() >= zen_peek(set->glance_until) || zen_peek(set->glancing) ||
	    zen_peek(set->busy) || set->epoch != zen_process_epoch())
		return false;
	zen_poke(set->glancing, true);
	snapshot = set->lease.snapshot;
	snapshot.word = word;
	zen_snapshot_take(&snapshot);
	errno = saved;

	good = zen_readers_glance(&set->lease.readers, &snapshot);
	for (count = 0; good && count < set->count; count++) {
		struct zen_gain gain = zen_estimate_calm(&set->sum[count].estimator, word);

		good = zen_sum_glance(&set->sum[count], &gain, &total[count]);
	}
	atomic_signal_fence(memory_order_seq_cst);
	good = good && changes == zen_peek(set->changes);
	if (good) {
		for (size_t i = 0; i < count; i++)
			value[i] = zen_sum_show(&set->sum[i], total[i]);
		note_shown(set, snapshot.ended, false);
	}
	zen_poke(set->glancing, false);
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
	if (zen_peek(set->glance_until) && glance(set, value))
		return zen_set_causes(set);

	/* A thread that lost all its :once claims has nothing to read. */
	if (!set->lease.snapshot.groups) {
		refresh(set, false);
		return show(set, value, 0, false);
	}
	zen_critical_enter(&saved);
	refresh(set, false);
	causes = show(set, value, zen_now(), false);
	zen_critical_leave(&saved);
	return causes;
}

unsigned zen_set_reset(struct zen_set *set)
{
	uint64_t shown_at = zen_peek(set->shown_at);
	struct zen_critical saved;
	unsigned causes;

	if (!set->lease.snapshot.groups ||
	    (shown_at && zen_now() - shown_at < zen_peek(set->reuse_ns))) {
		note_change(set);
		for_each_sum(sum, set)
			zen_sum_reset(sum, true);
		return zen_set_causes(set);
	}
	zen_critical_enter(&saved);
	refresh(set, true);
	for_each_sum(sum, set)
		zen_sum_reset(sum, false);
	zen_poke(set->shown_at, 0);
	causes = zen_set_causes(set);
	zen_critical_leave(&saved);
	return causes;
}

unsigned zen_set_read_totals(struct zen_set *set, long long *total)
{
	struct zen_critical saved;
	unsigned causes;

	zen_critical_enter(&saved);
	refresh(set, false);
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
	refresh(set, false);
	causes = zen_set_causes(set);
	own = causes & (ZEN_INHERITED | set->claims.causes);
	for_each_sum(sum, set) {
		*value = zen_sum_value(sum);
		value->causes |= own;
		value++->recent_causes |= own;
		sum->recent_causes = 0;
	}
	zen_critical_leave(&saved);
	return causes;
}
