// SPDX-License-Identifier: BSD-3-Clause
/*
 * A probe is a group that wants all of an instance's counters. The kernel queues it behind the
 * groups that are there, and moves each of those to the back after a time slice. So the probe's
 * wait tells how many they are. It leaves once it has the counters, before they lose any time to
 * speak of.
 */
#include "counting/other_users.h"

#include <sys/param.h>

#include "events/encode.h"
#include "backend/perf.h"
#include "counting/process.h"

#define USUAL_SLICES 8 /* after a longer wait, see whether the counters are pinned */
#define MOST_SLICES 25
#define LOOKS_A_SLICE 16

struct probe {
	struct zen_group *group;
	struct zen_group_read first;
	uint64_t slice_ns;
	unsigned ahead; /* the groups that it has waited for */
};

/* The service opens named events only, so a probe counts one of those many times over. */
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

static enum zen_status join(struct probe *probe, const struct zen_machine *machine,
			    const struct zen_instance *instance, const struct zen_config *configs,
			    struct zen_error *err)
{
	struct zen_groups *groups = &zen_process_lock()->groups;
	unsigned nr = machine->pmu[instance->kind].counters;
	enum zen_status status =
		zen_group_open(&probe->group, groups, machine, instance, configs, nr, err);

	if (!status) {
		status = zen_groups_enable(&probe->group, 1, err);
		if (status)
			zen_group_put(groups, probe->group);
		else
			zen_perf_read(probe->group->leader, &probe->first, nr);
	}
	zen_process_unlock();
	return status;
}

static void leave(struct probe *probe)
{
	struct zen_groups *groups = &zen_process_lock()->groups;

	zen_groups_disable(&probe->group, 1);
	zen_group_put(groups, probe->group);
	zen_process_unlock();
}

/* Returns whether it has had the counters. A look that comes late can find that it had them often.
 */
static bool has_run(struct probe *probe)
{
	struct zen_group_read now;
	uint64_t running, waited, each;

	if (!zen_perf_read(probe->group->leader, &now, probe->group->nr))
		return false;
	running = now.running - probe->first.running;
	waited = now.enabled - probe->first.enabled - running;
	each = MAX(running, probe->slice_ns);
	if (waited)
		probe->ahead = (unsigned)MAX((waited + each * 3 / 4) / each, 1);
	return running;
}

static bool runs_within(struct probe *probe, unsigned slices)
{
	uint64_t until = zen_now() + MIN(slices * probe->slice_ns, NS_PER_S);

	while (!has_run(probe)) {
		if (zen_now() >= until)
			return false;
		sleep_for(probe->slice_ns / LOOKS_A_SLICE);
	}
	return true;
}

/* The backend's probe for this costs other users up to one time slice. */
static bool is_pinned(struct zen_other_users *users, const struct zen_machine *machine,
		      const struct zen_instance *instance)
{
	unsigned counters = machine->pmu[instance->kind].counters, left = counters;
	struct zen_error ignored;

	zen_backend_free_counters(&zen_process_lock()->groups.backend, machine, instance, counters,
				  &left, &ignored);
	zen_process_unlock();
	if (left < counters && (!users->pinned_instances++ || left < users->left)) {
		users->most_pinned = instance;
		users->left = left;
	}
	return left < counters;
}

enum zen_status zen_other_users_find(struct zen_other_users *users,
				     const struct zen_machine *machine, enum zen_kind kind,
				     struct zen_error *err)
{
	const struct zen_pmu *pmu = &machine->pmu[kind];
	struct zen_config configs[ZEN_MAX_COUNTERS] = { some_event(machine, kind) };

	*users = (struct zen_other_users){ 0 };
	for (size_t i = 1; i < pmu->counters; i++)
		configs[i] = configs[0];
	for (size_t i = 0; i < pmu->nr_instances; i++) {
		const struct zen_instance *instance = &pmu->instances[i];
		struct probe probe = { .slice_ns = pmu->slice_ns };

		if (join(&probe, machine, instance, configs, err))
			return err->status;
		if (!runs_within(&probe, USUAL_SLICES)) {
			if (is_pinned(users, machine, instance))
				probe.ahead = 0;
			else
				runs_within(&probe, MOST_SLICES - USUAL_SLICES);
		}
		leave(&probe);
		users->shared_instances += probe.ahead > 0;
		if (probe.ahead > users->nr_groups) {
			users->most_shared = instance;
			users->nr_groups = probe.ahead;
			users->share = 1.0 / (probe.ahead + 1);
		}
	}
	return ZEN_OK;
}
