// SPDX-License-Identifier: BSD-3-Clause
#include "counting/lease.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "counting/process.h"

static enum zen_status allocate(struct zen_lease *lease, const struct zen_machine *machine,
				const struct zen_plan *plan, struct zen_error *err)
{
	struct zen_snapshot *snapshot = &lease->snapshot;
	struct zen_readers *readers = &lease->readers;

	snapshot->words = plan->groups * ZEN_WORD_VALUES + plan->counters;
	snapshot->word = calloc(2 * snapshot->words, sizeof(*snapshot->word));
	snapshot->group = calloc(plan->groups, sizeof(struct zen_group *));
	readers->reader = calloc(plan->groups, sizeof(*readers->reader));
	if (!snapshot->word || !snapshot->group || !readers->reader)
		return zen_fail_nomem(err);
	snapshot->groups = plan->groups;
	readers->base = snapshot->word + snapshot->words;
	for (size_t i = 0; i < plan->groups; i++) {
		uint64_t slice_ns = machine->pmu[plan->group[i].instance->kind].slice_ns;

		readers->reader[i].instance_groups = (uint16_t)plan->group[i].instance_groups;
		lease->takes_turns |= plan->group[i].instance_groups > 1;
		if (readers->slice_ns < slice_ns)
			readers->slice_ns = slice_ns;
	}
	return ZEN_OK;
}

/*
 * The kernel gives the first turn to the group that was opened first. That is left to chance, or a
 * program that makes a new set for each short region would only ever measure one group.
 */
static enum zen_status borrow(struct zen_lease *lease, struct zen_process *process,
			      const struct zen_machine *machine, const struct zen_plan *plan,
			      struct zen_error *err)
{
	uint64_t seed[] = { process->starts++, zen_now() };
	uint64_t luck = zen_hash(ZEN_HASH_START, seed, sizeof(seed)) >> 32;
	enum zen_status status = ZEN_OK;
	bool opening = false;

	lease->lent = true;
	for (size_t i = 0; !status && i < plan->groups; i++) {
		const struct zen_planned_group *p = &plan->group[i];
		size_t pick = i - p->place + (p->place + luck) % p->instance_groups;
		struct zen_group **group = &lease->snapshot.group[pick];

		p = &plan->group[pick];
		*group = zen_group_find(&process->groups, p->instance, p->config, p->count);
		if (!*group && !opening)
			zen_groups_find_closed(&process->groups);
		opening |= !*group;
		if (!*group)
			status = zen_group_open(group, &process->groups, machine, p->instance,
						p->config, p->count, err);
		lease->lent &= !status && (*group)->origin.link;
	}
	if (!status)
		zen_snapshot_share(&lease->snapshot,
				   zen_backend_read_cache(&process->groups.backend,
							  &lease->snapshot.group[0]->origin));
	return status;
}

enum zen_status zen_lease_open(struct zen_lease *lease, const struct zen_machine *machine,
			       const struct zen_plan *plan, struct zen_error *err)
{
	enum zen_status status;

	*lease = (struct zen_lease){ 0 };
	if (!plan->groups)
		return ZEN_OK;
	status = allocate(lease, machine, plan, err);
	if (!status) {
		status = borrow(lease, zen_process_lock(), machine, plan, err);
		zen_process_unlock();
	}
	if (status)
		zen_lease_close(lease);
	return status;
}

void zen_lease_close(struct zen_lease *lease)
{
	struct zen_snapshot *snapshot = &lease->snapshot;

	if (snapshot->groups) {
		struct zen_process *process = zen_process_lock();

		for (size_t i = 0; i < snapshot->groups; i++)
			if (snapshot->group[i])
				zen_group_put(&process->groups, snapshot->group[i]);
		zen_process_unlock();
	}
	free(snapshot->group);
	free(snapshot->word);
	free(lease->readers.reader);
	*lease = (struct zen_lease){ 0 };
}

bool zen_lease_is_stale(const struct zen_lease *lease)
{
	for (size_t i = 0; i < lease->snapshot.groups; i++)
		if (lease->snapshot.group[i]->retired)
			return true;
	return false;
}

/* One instance's groups, by two snapshots at a start. */
struct instance_fit {
	size_t largest; /* the most counters in a group */
	bool fits;	/* such a group is on the counters */
};

/* A kernel's time can stand still from tick to tick. Then we go by whether the group ever ran. */
static bool is_running(const uint64_t *before, const uint64_t *now)
{
	return now[ZEN_WORD_ENABLED] == before[ZEN_WORD_ENABLED]
		       ? now[ZEN_WORD_RUNNING] != 0
		       : now[ZEN_WORD_RUNNING] != before[ZEN_WORD_RUNNING];
}

/* Looks at the instance of group *@next, whose words are at *@at, and moves both on to the next. */
static struct instance_fit fit_on_instance(const struct zen_lease *lease, size_t *next, size_t *at)
{
	size_t end = *next + lease->readers.reader[*next].instance_groups;
	struct instance_fit fit = { 0 };

	for (; *next < end; ++*next) {
		size_t count = lease->snapshot.group[*next]->count;

		if (count > fit.largest)
			fit = (struct instance_fit){ .largest = count };
		fit.fits |= count == fit.largest &&
			    is_running(lease->readers.base + *at, lease->snapshot.word + *at);
		*at += ZEN_WORD_VALUES + count;
	}
	return fit;
}

/* Only an instance on which none of our groups is running is probed. */
static struct zen_room *find_room(const struct zen_lease *lease, const struct zen_machine *machine,
				  size_t *rooms, bool *probed)
{
	struct zen_room *room = calloc(lease->snapshot.groups, sizeof(*room));
	bool tighter = false;

	for (size_t next = 0, at = 0; room && next < lease->snapshot.groups;) {
		const struct zen_instance *instance = &lease->snapshot.group[next]->instance;
		struct instance_fit fit = fit_on_instance(lease, &next, &at);
		unsigned largest = (unsigned)fit.largest, spare = 0;
		struct zen_error ignored;

		if (!fit.fits && largest > 1) {
			zen_backend_free_counters(&zen_process_lock()->groups.backend, machine,
						  instance, machine->pmu[instance->kind].counters,
						  &spare, &ignored);
			zen_process_unlock();
			*probed = true;
		}
		if (!spare || spare > largest)
			spare = largest;
		room[(*rooms)++] = (struct zen_room){ .instance = instance, .counters = spare };
		tighter |= spare < largest;
	}
	if (tighter)
		return room;
	free(room);
	return NULL;
}

enum zen_status zen_lease_start(struct zen_lease *lease, const struct zen_machine *machine,
				struct zen_room **room, size_t *rooms, struct zen_error *err)
{
	struct zen_snapshot *snapshot = &lease->snapshot;
	struct zen_group *failed;
	enum zen_status status;
	bool probed = false;

	*room = NULL;
	*rooms = 0;
	if (!snapshot->groups)
		return ZEN_OK;
	zen_process_lock();
	status = zen_groups_enable(snapshot->group, snapshot->groups, err);
	zen_process_unlock();
	if (status)
		return status;

	zen_snapshot_take(snapshot);
	failed = zen_readers_start(&lease->readers, snapshot);

	/* A group of one counter fits wherever any does. */
	if (!failed && snapshot->words > snapshot->groups * (ZEN_WORD_VALUES + 1)) {
		zen_snapshot_take(snapshot);
		*room = find_room(lease, machine, rooms, &probed);
		/* A probe takes time that is not the region's. */
		if (probed)
			zen_snapshot_take(snapshot);
		failed = zen_readers_start(&lease->readers, snapshot);
	}
	if (!failed)
		return ZEN_OK;
	free(*room);
	*room = NULL;
	zen_lease_stop(lease);
	return zen_fail(err, ZEN_ESYSTEM, "cannot read the counters of %s on CPU %d",
			failed->instance.pmu, failed->instance.cpu);
}

void zen_lease_stop(struct zen_lease *lease)
{
	if (!lease->snapshot.groups)
		return;
	zen_process_lock();
	zen_groups_disable(lease->snapshot.group, lease->snapshot.groups);
	zen_process_unlock();
}
