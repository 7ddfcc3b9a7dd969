// SPDX-License-Identifier: BSD-3-Clause
/* From a set's events to open groups, and to an estimator for each event. */
#include <stdlib.h>
#include <string.h>

#include "counting/process.h"
#include "counting/set_state.h"

void zen_set_release_ownership(struct zen_set *set)
{
	if (set->reusable)
		return; /* it has no :once */
	zen_process_lock();
	zen_ownership_release(&set->ownership);
	zen_process_unlock();
}

void zen_set_forget_schedule(struct zen_set *set)
{
	zen_evlist_close(&set->evlist);
	zen_counter_list_free(&set->counters);
	for_each_sum(sum, set)
		zen_estimator_free(&sum->estimator);
}

/* Adds the counters that @request has in this start. */
static enum zen_status add_counters(struct zen_counter_list *list, struct zen_set *set,
				    const struct zen_request *request, struct zen_losses *losses,
				    struct zen_error *err)
{
	struct zen_caller caller;
	struct zen_bitmap domains;
	enum zen_status status;

	if (request->once || zen_request_follows_caller(request))
		set->reusable = false;
	status = zen_caller_read(&caller, request, set->machine, set->attached, err);
	if (!status)
		status = zen_resolve_domains(&domains, request, set->machine, &caller, err);
	if (!status && request->once) {
		status = zen_ownership_take(&set->ownership, &zen_process_lock()->owners, losses,
					    request, &domains, err);
		zen_process_watch_thread();
		zen_process_unlock();
	}
	return status ? status : zen_counter_list_add(list, request, set->machine, &domains, err);
}

/* Lists each event's counters, one event after another, and puts their number in its sum. */
static enum zen_status find_counters(struct zen_counter_list *list, struct zen_set *set,
				     struct zen_error *err)
{
	struct zen_losses losses = { 0 };
	enum zen_status status = ZEN_OK;

	set->reusable = true;
	for_each_sum(sum, set) {
		size_t first = list->nr;

		if (!status && sum->request)
			status = add_counters(list, set, sum->request, &losses, err);
		sum->nr_counters = list->nr - first;
	}
	free(losses.offsets);
	if (!set->ownership.held)
		zen_set_release_ownership(set);
	return status;
}

/* What a schedule gives a set. All zero holds nothing. */
struct setup {
	struct zen_evlist evlist;
	struct zen_estimator *estimators; /* one for each event */
};

static void setup_free(struct setup *setup, const struct zen_set *set)
{
	zen_evlist_close(&setup->evlist);
	for (size_t i = 0; setup->estimators && i < set->nr_sums; i++)
		zen_estimator_free(&setup->estimators[i]);
	free(setup->estimators);
}

/* The caller frees @setup, even after a failure. */
static enum zen_status setup_make(struct setup *setup, const struct zen_set *set,
				  const struct zen_counter_list *list, const struct zen_room *rooms,
				  size_t nr_rooms, struct zen_error *err)
{
	struct zen_schedule schedule;
	enum zen_status status;

	setup->estimators = calloc(set->nr_sums + 1, sizeof(*setup->estimators));
	if (!setup->estimators)
		return zen_fail_nomem(err);
	status = zen_schedule_make(&schedule, set->machine, list, rooms, nr_rooms, err);
	for (size_t i = 0, first = 0; !status && i < set->nr_sums; i++) {
		size_t nr = set->sums[i].nr_counters;

		if (!zen_estimator_init(&setup->estimators[i], &schedule, list, first, nr))
			status = zen_fail_nomem(err);
		first += nr;
	}
	if (!status)
		status = zen_evlist_open(&setup->evlist, set->machine, &schedule, err);
	zen_schedule_free(&schedule);
	return status;
}

/*
 * Exchanges @setup for the set's own, which is so closed last: groups that both use stay open.
 * Where the schedule is the old one again, the estimators keep what they have learned.
 */
static void setup_swap(struct setup *setup, struct zen_set *set)
{
	bool same = zen_evlist_is_same(&set->evlist, &setup->evlist);
	struct zen_evlist evlist = set->evlist;

	set->evlist = setup->evlist;
	setup->evlist = evlist;
	for (size_t i = 0; i < set->nr_sums; i++) {
		struct zen_estimator estimator = set->sums[i].estimator;

		if (same && zen_estimator_is_same(&estimator, &setup->estimators[i]))
			continue;
		set->sums[i].estimator = setup->estimators[i];
		setup->estimators[i] = estimator;
	}
}

static bool have_same_counters(const struct zen_counter_list *a, const struct zen_counter_list *b)
{
	for (size_t i = 0; a->nr == b->nr && i < a->nr; i++)
		if (a->counters[i].instance != b->counters[i].instance ||
		    memcmp(&a->counters[i].config, &b->counters[i].config,
			   sizeof(a->counters->config)) != 0)
			return false;
	return a->nr == b->nr;
}

static enum zen_status schedule(struct zen_set *set, const struct zen_room *rooms, size_t nr_rooms,
				struct zen_error *err)
{
	struct zen_counter_list list = { 0 };
	struct setup setup = { 0 };
	enum zen_status status = find_counters(&list, set, err);

	if (!status && list.nr && have_same_counters(&list, &set->counters))
		memcpy(list.idle, set->counters.idle, list.nr * sizeof(*list.idle));
	zen_counter_list_free(&set->counters);
	if (!status)
		status = setup_make(&setup, set, &list, rooms, nr_rooms, err);
	if (!status)
		setup_swap(&setup, set);
	setup_free(&setup, set);
	if (!status && set->evlist.multiplexed && !rooms)
		set->counters = list;
	else
		zen_counter_list_free(&list);
	return status;
}

/*
 * A group can die while it is idle, or not fit beside a monitor, and only its use shows that. The
 * schedule is then made again: once for each.
 */
enum zen_status zen_set_start_evlist(struct zen_set *set, struct zen_error *err)
{
	bool anew = !set->reusable || zen_evlist_is_stale(&set->evlist);
	bool reopened = false, fitted = false;
	struct zen_room *rooms = NULL;
	size_t nr_rooms = 0;

	for (;; anew = true) {
		enum zen_status status =
			anew ? schedule(set, rooms, rooms ? nr_rooms : 0, err) : ZEN_OK;

		free(rooms);
		if (status)
			return status;
		status = zen_evlist_start(&set->evlist, set->machine, &rooms, &nr_rooms, err);
		if (status && !reopened && zen_evlist_is_stale(&set->evlist)) {
			reopened = true;
		} else if (rooms && !fitted) {
			fitted = true;
			zen_evlist_stop(&set->evlist);
		} else {
			free(rooms);
			return status;
		}
	}
}

/*
 * A sampling tool reads in a signal handler, which may have interrupted malloc(). While a handler
 * runs, its signal is blocked, unless it has SA_NODEFER. sigaction() alone cannot tell: a handler
 * may have removed itself, and hpcrun's wrapper hides its own.
 */
static bool may_be_in_handler(const sigset_t *blocked, uint64_t usual)
{
	for (int signal = 1; signal < NSIG; signal++) {
		struct sigaction action;

		if (sigaction(signal, NULL, &action) != 0)
			continue;
		if (action.sa_flags & SA_NODEFER)
			return true;
		if (sigismember(blocked, signal) == 1 &&
		    (!(usual >> (signal - 1) & 1) ||
		     (action.sa_handler != SIG_IGN && action.sa_handler != SIG_DFL)))
			return true;
	}
	return false;
}

static bool should_reschedule(struct zen_set *set, const sigset_t *blocked)
{
	uint64_t now = set->evlist.snapshot.began;
	bool changed = false;

	if (!set->counters.nr || now < set->reschedule_at ||
	    !pthread_equal(set->starter, pthread_self()))
		return false;
	set->reschedule_at = now + set->evlist.readers.slice_ns;
	for_each_sum(sum, set)
		changed |= zen_estimator_idle_changed(&sum->estimator);
	return changed && !may_be_in_handler(blocked, set->starter_blocked);
}

/* After a failure the set counts on in its old groups, and its bounds show the cost. */
bool zen_set_reschedule(struct zen_set *set, const sigset_t *blocked)
{
	struct setup setup = { 0 };
	struct zen_error ignored;
	size_t first = 0;
	bool changed;

	if (!should_reschedule(set, blocked))
		return false;
	for_each_sum(sum, set) {
		zen_estimator_mark_idle(&sum->estimator, set->counters.idle + first);
		first += sum->nr_counters;
	}
	changed = !setup_make(&setup, set, &set->counters, NULL, 0, &ignored) &&
		  !zen_evlist_is_same(&setup.evlist, &set->evlist) &&
		  !zen_evlist_take_over(&setup.evlist, &set->evlist, &ignored);
	if (changed) {
		for (size_t i = 0; i < set->nr_sums; i++)
			zen_estimator_continue(&setup.estimators[i], &set->sums[i].estimator);
		setup_swap(&setup, set);
	}
	setup_free(&setup, set);
	return changed;
}
