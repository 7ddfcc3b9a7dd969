// SPDX-License-Identifier: BSD-3-Clause
#include "counting/evlist.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "counting/process.h"

static enum zen_status allocate(struct zen_evlist *evlist, const struct zen_machine *machine,
				const struct zen_schedule *schedule, struct zen_error *err)
{
	struct zen_snapshot *snapshot = &evlist->snapshot;
	struct zen_readers *readers = &evlist->readers;

	for (size_t i = 0; i < schedule->nr_groups; i++)
		snapshot->nr_words += ZEN_READING_WORDS(schedule->groups[i].nr);
	snapshot->words = calloc(2 * snapshot->nr_words, sizeof(*snapshot->words));
	snapshot->groups = calloc(schedule->nr_groups, sizeof(struct zen_group *));
	readers->readers = calloc(schedule->nr_groups, sizeof(*readers->readers));
	if (!snapshot->words || !snapshot->groups || !readers->readers)
		return zen_fail_nomem(err);
	snapshot->nr_groups = schedule->nr_groups;
	readers->base = snapshot->words + snapshot->nr_words;
	for (size_t i = 0; i < schedule->nr_groups; i++) {
		const struct zen_scheduled_group *group = &schedule->groups[i];
		uint64_t slice_ns = machine->pmu[group->instance->kind].slice_ns;

		readers->readers[i].instance_groups = (uint16_t)group->instance_groups;
		readers->readers[i].repeats = group->repeats;
		evlist->multiplexed |= group->instance_groups > 1;
		if (readers->slice_ns < slice_ns)
			readers->slice_ns = slice_ns;
	}
	return ZEN_OK;
}

/*
 * The kernel gives the first time slice to the group that was opened first. That is left to chance,
 * or a program that makes a new set for each short region would only ever measure one group.
 */
static enum zen_status open_groups(struct zen_evlist *evlist, struct zen_process *process,
				   const struct zen_machine *machine,
				   const struct zen_schedule *schedule, struct zen_error *err)
{
	uint64_t seed[] = { process->starts++, zen_now() };
	uint64_t luck = zen_hash(ZEN_HASH_START, seed, sizeof(seed)) >> 32;
	enum zen_status status = ZEN_OK;
	bool opening = false;

	evlist->from_service = true;
	for (size_t i = 0; !status && i < schedule->nr_groups; i++) {
		const struct zen_scheduled_group *s = &schedule->groups[i];
		size_t pick = i - s->place + (s->place + luck) % s->instance_groups;
		struct zen_group **group = &evlist->snapshot.groups[pick];

		s = &schedule->groups[pick];
		*group = zen_group_get(&process->groups, s->instance, s->configs, s->nr);
		if (!*group && !opening)
			zen_groups_find_closed(&process->groups);
		opening |= !*group;
		if (!*group)
			status = zen_group_open(group, &process->groups, machine, s->instance,
						s->configs, s->nr, err);
		evlist->from_service &= !status && (*group)->origin.link;
	}
	if (!status)
		zen_snapshot_share(&evlist->snapshot,
				   zen_backend_read_cache(&process->groups.backend,
							  &evlist->snapshot.groups[0]->origin));
	return status;
}

enum zen_status zen_evlist_open(struct zen_evlist *evlist, const struct zen_machine *machine,
				const struct zen_schedule *schedule, struct zen_error *err)
{
	enum zen_status status;

	*evlist = (struct zen_evlist){ 0 };
	if (!schedule->nr_groups)
		return ZEN_OK;
	status = allocate(evlist, machine, schedule, err);
	if (!status) {
		status = open_groups(evlist, zen_process_lock(), machine, schedule, err);
		zen_process_unlock();
	}
	if (status)
		zen_evlist_close(evlist);
	return status;
}

void zen_evlist_close(struct zen_evlist *evlist)
{
	struct zen_snapshot *snapshot = &evlist->snapshot;

	if (snapshot->nr_groups) {
		struct zen_process *process = zen_process_lock();

		for (size_t i = 0; i < snapshot->nr_groups; i++)
			if (snapshot->groups[i])
				zen_group_put(&process->groups, snapshot->groups[i]);
		zen_process_unlock();
	}
	free(snapshot->groups);
	free(snapshot->words);
	free(evlist->readers.readers);
	*evlist = (struct zen_evlist){ 0 };
}

bool zen_evlist_is_stale(const struct zen_evlist *evlist)
{
	for (size_t i = 0; i < evlist->snapshot.nr_groups; i++)
		if (evlist->snapshot.groups[i]->retired)
			return true;
	return false;
}

/* One instance's groups, by two snapshots at a start. */
struct instance_fit {
	size_t largest; /* the most counters in a group */
	bool fits;	/* such a group is on the counters */
};

/* A kernel's time can stand still from tick to tick. Then we go by whether the group ever ran. */
static bool is_running(const struct zen_reading *before, const struct zen_reading *now)
{
	return now->running != (now->enabled == before->enabled ? 0 : before->running);
}

/* Looks at the instance of group *@next, whose words are at *@at, and moves both on to the next. */
static struct instance_fit fit_on_instance(const struct zen_evlist *evlist, size_t *next,
					   size_t *at)
{
	size_t end = *next + evlist->readers.readers[*next].instance_groups;
	struct instance_fit fit = { 0 };

	for (; *next < end; ++*next) {
		size_t nr = evlist->snapshot.groups[*next]->nr;

		if (nr > fit.largest)
			fit = (struct instance_fit){ .largest = nr };
		fit.fits |= nr == fit.largest &&
			    is_running(zen_reading_at(evlist->readers.base, *at),
				       zen_reading_at(evlist->snapshot.words, *at));
		*at += ZEN_READING_WORDS(nr);
	}
	return fit;
}

/* Only an instance on which none of our groups is running is probed. */
static struct zen_room *find_rooms(const struct zen_evlist *evlist,
				   const struct zen_machine *machine, size_t *nr_rooms,
				   bool *probed)
{
	struct zen_room *rooms = calloc(evlist->snapshot.nr_groups, sizeof(*rooms));
	bool tighter = false;

	for (size_t next = 0, at = 0; rooms && next < evlist->snapshot.nr_groups;) {
		const struct zen_instance *instance = &evlist->snapshot.groups[next]->instance;
		struct instance_fit fit = fit_on_instance(evlist, &next, &at);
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
		rooms[(*nr_rooms)++] = (struct zen_room){ .instance = instance, .counters = spare };
		tighter |= spare < largest;
	}
	if (tighter)
		return rooms;
	free(rooms);
	return NULL;
}

enum zen_status zen_evlist_start(struct zen_evlist *evlist, const struct zen_machine *machine,
				 struct zen_room **rooms, size_t *nr_rooms, struct zen_error *err)
{
	struct zen_snapshot *snapshot = &evlist->snapshot;
	struct zen_group *failed;
	enum zen_status status;
	bool probed = false;

	*rooms = NULL;
	*nr_rooms = 0;
	if (!snapshot->nr_groups)
		return ZEN_OK;
	zen_process_lock();
	status = zen_groups_enable(snapshot->groups, snapshot->nr_groups, err);
	zen_process_unlock();
	if (status)
		return status;

	zen_snapshot_take(snapshot);
	failed = zen_readers_start(&evlist->readers, snapshot);

	/* A group of one counter fits wherever any does. */
	if (!failed && snapshot->nr_words > snapshot->nr_groups * ZEN_READING_WORDS(1)) {
		zen_snapshot_take(snapshot);
		*rooms = find_rooms(evlist, machine, nr_rooms, &probed);
		/* A probe takes time that is not the region's. */
		if (probed)
			zen_snapshot_take(snapshot);
		failed = zen_readers_start(&evlist->readers, snapshot);
	}
	if (!failed)
		return ZEN_OK;
	free(*rooms);
	*rooms = NULL;
	zen_evlist_stop(evlist);
	return zen_fail(err, ZEN_ESYSTEM, "cannot read the counters of %s on CPU %d",
			failed->instance.pmu, failed->instance.cpu);
}

void zen_evlist_stop(struct zen_evlist *evlist)
{
	if (!evlist->snapshot.nr_groups)
		return;
	zen_process_lock();
	zen_groups_disable(evlist->snapshot.groups, evlist->snapshot.nr_groups);
	zen_process_unlock();
}

static bool holds(const struct zen_evlist *evlist, const struct zen_group *group)
{
	for (size_t i = 0; i < evlist->snapshot.nr_groups; i++)
		if (evlist->snapshot.groups[i] == group)
			return true;
	return false;
}

/*
 * When a running group is disabled, the kernel leaves its counters idle until the next rotation
 * (seen on Linux 6.12). So the old groups go first, and a new one then starts at once.
 */
enum zen_status zen_evlist_take_over(struct zen_evlist *evlist, struct zen_evlist *old,
				     struct zen_error *err)
{
	struct zen_group **first = old->snapshot.groups, **end = first + old->snapshot.nr_groups;
	enum zen_status status;

	zen_process_lock();
	for (struct zen_group **group = first; group < end; group++)
		if (!holds(evlist, *group))
			zen_groups_disable(group, 1);
	status = zen_groups_enable(evlist->snapshot.groups, evlist->snapshot.nr_groups, err);
	for (struct zen_group **group = first; group < end; group++) {
		struct zen_error ignored;

		if (!status && holds(evlist, *group))
			zen_groups_disable(group, 1);
		else if (status && !holds(evlist, *group) && zen_groups_enable(group, 1, &ignored))
			(*group)->enabled_by++; /* @old still stops it; reads find it frozen */
	}
	zen_process_unlock();
	if (status)
		return status;
	zen_snapshot_take(&evlist->snapshot);
	zen_readers_continue(&evlist->readers, &evlist->snapshot, &old->readers, &old->snapshot);
	return ZEN_OK;
}
