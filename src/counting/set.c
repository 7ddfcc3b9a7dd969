// SPDX-License-Identifier: BSD-3-Clause
/* A set's life: making, starting and stopping it. */
#include "counting/set.h"

#include <stdlib.h>

#include "base/critical.h"
#include "events/describe.h"
#include "events/via.h"
#include "counting/process.h"
#include "counting/set_state.h"

struct zen_set *zen_set_new(const struct zen_machine *machine,
			    const struct zen_request *const *requests, size_t nr)
{
	struct zen_set *set = calloc(1, sizeof(*set) + nr * sizeof(set->sums[0]));

	if (!set)
		return NULL;
	set->machine = machine;
	set->nr_sums = nr;
	set->grain_ns = UINT64_MAX;
	for_each_sum(sum, set) {
		const char *why[ZEN_MAX_UNCONFIRMED];

		sum->request = *requests++;
		if (!sum->request)
			continue;
		if (zen_request_unconfirmed(sum->request, machine, why))
			sum->own_causes |= ZEN_UNCONFIRMED;
		if (zen_via_is_disputed(sum->request, machine))
			sum->own_causes |= ZEN_DISPUTED;
		if (sum->request->blank)
			sum->own_causes |= ZEN_BLANK;
		if (set->grain_ns > sum->request->grain_ns)
			set->grain_ns = sum->request->grain_ns;
	}
	if (set->grain_ns == UINT64_MAX)
		set->grain_ns = 0;
	return set;
}

void zen_set_delete(struct zen_set *set)
{
	struct zen_critical saved;

	if (!set)
		return;
	zen_critical_enter(&saved);
	if (set->running) {
		zen_evlist_stop(&set->evlist);
		zen_set_release_ownership(set);
	}
	zen_set_forget_schedule(set);
	free(set);
	zen_critical_leave(&saved);
}

static unsigned remedies_for(struct zen_set *set)
{
	const struct zen_request *first = NULL;
	unsigned remedies = 0;

	for_each_sum(sum, set) {
		const struct zen_request *request = sum->request;

		if (!request || request->measure != ZEN_MEASURE_COUNT)
			continue;
		first = first ? first : request;
		if (request->event.index != first->event.index || request->event.raw)
			remedies |= request != first ? ZEN_COUNT_FEWER : 0;
		if (sum->estimator.nr_sets < sum->estimator.nr_parts)
			remedies |= ZEN_USE_CHANNEL;
		if (!request->once && !set->evlist.from_service)
			remedies |= ZEN_USE_SERVICE | ZEN_USE_ONCE;
	}
	return set->evlist.multiplexed ? remedies : remedies & ~(unsigned)ZEN_COUNT_FEWER;
}

static void begin_run(struct zen_set *set)
{
	unsigned causes = set->ownership.causes;

	for_each_sum(sum, set) {
		zen_sum_start(sum, set->evlist.readers.slice_ns);
		causes |= sum->causes;
	}
	set->causes = causes;
	set->remedies = remedies_for(set);
	zen_set_begin_reading(set);
	set->epoch = zen_process_epoch();
	set->running = true;
}

enum zen_status zen_set_start(struct zen_set *set, int attached, struct zen_error *err)
{
	struct zen_critical saved;
	enum zen_status status;

	zen_critical_enter(&saved);
	set->reusable = set->reusable && set->attached == attached;
	set->attached = attached;
	set->starter = pthread_self();
	zen_set_expect_blocked(set, &saved.signals);
	set->ownership.causes = 0;
	status = zen_set_start_evlist(set, err);
	if (status) {
		set->reusable = false;
		zen_set_release_ownership(set);
		zen_set_forget_schedule(set);
	} else {
		begin_run(set);
	}
	zen_critical_leave(&saved);
	return status;
}

void zen_set_expect_blocked(struct zen_set *set, const sigset_t *blocked)
{
	set->starter_blocked = 0;
	for (int signal = 1; signal < NSIG; signal++)
		if (!blocked || sigismember(blocked, signal) == 1)
			set->starter_blocked |= UINT64_C(1) << (signal - 1);
}

/* What a run was too short for the readers to judge. */
static void judge_run(struct zen_set *set)
{
	if (zen_readers_finish(&set->evlist.readers, &set->evlist.snapshot))
		set->causes |= ZEN_FROZEN;
	for_each_sum(sum, set)
		set->causes |= zen_sum_value(sum).causes;
}

bool zen_set_stop(struct zen_set *set)
{
	struct zen_critical saved;
	bool behind;

	zen_critical_enter(&saved);
	behind = set->running && zen_set_end_reading(set);
	if (set->running) {
		if (set->epoch == zen_process_epoch())
			judge_run(set);
		set->running = false;
		zen_evlist_stop(&set->evlist);
		zen_set_release_ownership(set);
		set->causes |= set->ownership.causes & ZEN_OWNER_REMOVED;
	}
	zen_critical_leave(&saved);
	return behind;
}

unsigned zen_set_remedies(const struct zen_set *set)
{
	return set->remedies;
}
