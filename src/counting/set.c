// SPDX-License-Identifier: BSD-3-Clause
/* A set's life: making, planning, starting and stopping it. */
#include "counting/set.h"

#include <stdlib.h>

#include "base/critical.h"
#include "events/describe.h"
#include "events/via.h"
#include "counting/process.h"
#include "counting/set_state.h"

struct zen_set *zen_set_new(const struct zen_machine *machine,
			    const struct zen_request *const *request, size_t count)
{
	struct zen_set *set = calloc(1, sizeof(*set) + count * sizeof(set->sum[0]));

	if (!set)
		return NULL;
	set->machine = machine;
	set->count = count;
	set->grain_ns = UINT64_MAX;
	for_each_sum(sum, set) {
		const char *why[ZEN_MAX_UNCONFIRMED];

		sum->request = *request++;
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

static void release_claims(struct zen_set *set)
{
	if (set->reusable)
		return; /* it has no :once */
	zen_process_lock();
	zen_claims_release(&set->claims);
	zen_process_unlock();
}

static void forget_plan(struct zen_set *set)
{
	zen_lease_close(&set->lease);
	for_each_sum(sum, set)
		zen_estimator_free(&sum->estimator);
}

void zen_set_delete(struct zen_set *set)
{
	struct zen_critical saved;

	if (!set)
		return;
	zen_critical_enter(&saved);
	if (set->running) {
		zen_lease_stop(&set->lease);
		release_claims(set);
	}
	forget_plan(set);
	free(set);
	zen_critical_leave(&saved);
}

/* Adds the terms that @request has in this start. */
static enum zen_status add_terms(struct zen_terms *terms, struct zen_set *set,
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
		status = zen_claims_take(&set->claims, &zen_process_lock()->claims, losses, request,
					 &domains, err);
		zen_process_watch_thread();
		zen_process_unlock();
	}
	return status ? status : zen_terms_add(terms, request, set->machine, &domains, err);
}

/* Gives each event's terms, one event after another; those of event N end at @end[N]. */
static enum zen_status find_terms(struct zen_terms *terms, size_t *end, struct zen_set *set,
				  struct zen_error *err)
{
	struct zen_losses losses = { 0 };
	enum zen_status status = ZEN_OK;

	set->reusable = true;
	for_each_sum(sum, set) {
		if (!status && sum->request)
			status = add_terms(terms, set, sum->request, &losses, err);
		*end++ = terms->count;
	}
	free(losses.claim);
	if (!set->claims.held)
		release_claims(set);
	return status;
}

/* Where a new plan is the old one again, the estimators keep what they have learned. */
static enum zen_status adopt(struct zen_set *set, const struct zen_lease *lease,
			     const struct zen_plan *plan, const struct zen_terms *terms,
			     const size_t *end, struct zen_error *err)
{
	bool same = zen_lease_is_same(&set->lease, lease);

	zen_lease_close(&set->lease);
	set->lease = *lease;
	for (size_t i = 0, first = 0; i < set->count; first = end[i++]) {
		struct zen_estimator *old = &set->sum[i].estimator, estimator;

		if (!zen_estimator_init(&estimator, plan, terms->term, first, end[i] - first))
			return zen_fail_nomem(err);
		if (same && zen_estimator_is_same(old, &estimator)) {
			zen_estimator_free(&estimator);
		} else {
			zen_estimator_free(old);
			*old = estimator;
		}
	}
	return ZEN_OK;
}

/* The old lease is closed last, so that the groups which both use stay open. */
static enum zen_status make_plan(struct zen_set *set, const struct zen_room *room, size_t rooms,
				 struct zen_error *err)
{
	size_t *end = calloc(set->count + 1, sizeof(*end));
	struct zen_terms terms = { 0 };
	struct zen_plan plan = { 0 };
	struct zen_lease lease;
	enum zen_status status = end ? find_terms(&terms, end, set, err) : zen_fail_nomem(err);

	if (!status)
		status = zen_plan_make(&plan, set->machine, &terms, room, rooms, err);
	if (!status)
		status = zen_lease_open(&lease, set->machine, &plan, err);
	if (!status)
		status = adopt(set, &lease, &plan, &terms, end, err);
	zen_plan_free(&plan);
	free(terms.term);
	free(end);
	return status;
}

/*
 * A group can die while it is idle, or not fit beside a monitor, and only its use shows that. The
 * plan is then made again: once for each.
 */
static enum zen_status start_lease(struct zen_set *set, struct zen_error *err)
{
	bool plan = !set->reusable || zen_lease_is_stale(&set->lease);
	bool reopened = false, fitted = false;
	struct zen_room *room = NULL;
	size_t rooms = 0;

	for (;; plan = true) {
		enum zen_status status =
			plan ? make_plan(set, room, room ? rooms : 0, err) : ZEN_OK;

		free(room);
		if (status)
			return status;
		status = zen_lease_start(&set->lease, set->machine, &room, &rooms, err);
		if (status && !reopened && zen_lease_is_stale(&set->lease)) {
			reopened = true;
		} else if (room && !fitted) {
			fitted = true;
			zen_lease_stop(&set->lease);
		} else {
			free(room);
			return status;
		}
	}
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
		if (sum->estimator.pools < sum->estimator.portions)
			remedies |= ZEN_USE_CHANNEL;
		if (!request->once && !set->lease.lent)
			remedies |= ZEN_USE_SERVICE | ZEN_USE_ONCE;
	}
	return set->lease.takes_turns ? remedies : remedies & ~(unsigned)ZEN_COUNT_FEWER;
}

static void begin_run(struct zen_set *set)
{
	unsigned causes = set->claims.causes;

	for_each_sum(sum, set) {
		zen_sum_start(sum, set->lease.readers.slice_ns);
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
	set->claims.causes = 0;
	status = start_lease(set, err);
	if (status) {
		set->reusable = false;
		release_claims(set);
		forget_plan(set);
	} else {
		begin_run(set);
	}
	zen_critical_leave(&saved);
	return status;
}

/* What a run was too short for the readers to judge. */
static void judge_run(struct zen_set *set)
{
	if (zen_readers_finish(&set->lease.readers, &set->lease.snapshot))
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
		zen_lease_stop(&set->lease);
		release_claims(set);
		set->causes |= set->claims.causes & ZEN_CLAIMS_REMOVED;
	}
	zen_critical_leave(&saved);
	return behind;
}

unsigned zen_set_causes(const struct zen_set *set)
{
	return zen_peek(set->causes);
}

unsigned zen_set_remedies(const struct zen_set *set)
{
	return set->remedies;
}
