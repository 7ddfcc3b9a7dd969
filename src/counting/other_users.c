// SPDX-License-Identifier: BSD-3-Clause
#include "counting/other_users.h"

#include <stdlib.h>
#include <sys/param.h>

#include "events/encode.h"
#include "backend/perf.h"
#include "counting/process.h"

#define TURNS 25
#define UNRIVALLED 0.98 /* a group that ran this much of the time had the instance to itself */

struct probe {
	struct zen_group *group;
	struct zen_group_read first;
	double share;
};

/* The service lends named events only, so a probe counts one of those many times over. */
static struct zen_config some_event(const struct zen_machine *machine, enum zen_kind kind)
{
	struct zen_config config = { 0 };
	struct zen_request request;

	for (unsigned i = 0; zen_request_listed(&request, machine, zen_component_of(kind), i);
	     i = request.event.index + 1)
		if (request.formula.kind == kind && !request.event.raw)
			return zen_encode(&request, machine, request.formula.run, 0);
	return config;
}

static enum zen_status start_probe(struct probe *probe, const struct zen_machine *machine,
				   const struct zen_instance *instance,
				   const struct zen_config *config, struct zen_error *err)
{
	struct zen_groups *groups = &zen_process_lock()->groups;
	unsigned count = machine->pmu[instance->kind].counters;
	enum zen_status status =
		zen_group_open(&probe->group, groups, machine, instance, config, count, err);

	if (!status) {
		status = zen_groups_enable(&probe->group, 1, err);
		if (status)
			zen_group_put(groups, probe->group);
		else
			zen_perf_read(probe->group->leader, &probe->first, count);
	}
	zen_process_unlock();
	return status;
}

static void finish_probe(struct probe *probe)
{
	struct zen_groups *groups = &zen_process_lock()->groups;
	struct zen_group_read last;

	if (zen_perf_read(probe->group->leader, &last, probe->group->count) &&
	    last.enabled > probe->first.enabled)
		probe->share = (double)(last.running - probe->first.running) /
			       (double)(last.enabled - probe->first.enabled);
	zen_groups_disable(&probe->group, 1);
	zen_group_put(groups, probe->group);
	zen_process_unlock();
}

static void judge(struct zen_other_users *rivals, const struct zen_machine *machine,
		  const struct zen_instance *instance, double share)
{
	unsigned counters = machine->pmu[instance->kind].counters, left = counters;
	struct zen_error ignored;

	if (share >= UNRIVALLED)
		return;
	zen_backend_free_counters(&zen_process_lock()->groups.backend, machine, instance, counters,
				  &left, &ignored);
	zen_process_unlock();
	if (left < counters) {
		if (!rivals->pinned_instances++ || left < rivals->left) {
			rivals->most_pinned = instance;
			rivals->left = left;
		}
	} else if (!rivals->shared_instances++ || share < rivals->share) {
		rivals->most_shared = instance;
		rivals->share = share;
	}
}

enum zen_status zen_other_users_find(struct zen_other_users *rivals,
				     const struct zen_machine *machine, enum zen_kind kind,
				     struct zen_error *err)
{
	const struct zen_pmu *pmu = &machine->pmu[kind];
	struct probe *probe = calloc(pmu->instances, sizeof(*probe));
	struct zen_config config[ZEN_MAX_COUNTERS] = { some_event(machine, kind) };
	size_t first = 0, end = 0;

	*rivals = (struct zen_other_users){ 0 };
	if (!probe)
		return zen_fail_nomem(err);
	for (size_t i = 1; i < pmu->counters; i++)
		config[i] = config[0];

	/* All at once if the descriptors allow, and otherwise as many at a time as they do. */
	for (; first < pmu->instances; first = end) {
		while (end < pmu->instances &&
		       !start_probe(&probe[end], machine, &pmu->instance[end], config, err))
			end++;
		if (end == first)
			break;
		sleep_for(MIN(TURNS * pmu->slice_ns, 2 * NS_PER_S));
		for (size_t i = first; i < end; i++)
			finish_probe(&probe[i]);
		for (size_t i = first; i < end; i++)
			judge(rivals, machine, &pmu->instance[i], probe[i].share);
	}
	free(probe);
	return first < pmu->instances ? err->status : ZEN_OK;
}
