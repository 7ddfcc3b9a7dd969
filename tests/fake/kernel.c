// SPDX-License-Identifier: BSD-3-Clause
/* The fake kernel's perf core and driver: opening, scheduling and counting. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "state.h"

#define TOP ((UINT64_C(1) << 48) - 1)
#define STRAY_COUNT 1000 /* what a failed attempt to schedule a group leaves in its counters */

#define for_each_unit(u, kind, which)                                                        \
	for (struct unit *u = fake_kernel->unit[kind] + ((which) < 0 ? 0 : (which));         \
	     (u) < fake_kernel->unit[kind] + ((which) < 0 ? fake_units(kind) : (which) + 1); \
	     (u)++)

#define for_each_group(g) \
	for (struct group *g = fake_kernel->group; (g) < fake_kernel->group + MAX_GROUPS; (g)++)

/* The driver takes the difference between two reads of a register as a signed 48-bit number. */
static void fold(struct group *group)
{
	for (struct counter *c = group->counter; c < group->counter + group->size; c++) {
		c->count += (uint64_t)((int64_t)((c->hardware - c->seen) << 16) >> 16);
		c->seen = c->hardware;
	}
}

static void add(const struct unit *unit, struct counter *counter, uint64_t count)
{
	counter->hardware += count;
	if (counter->hardware > TOP)
		counter->hardware = unit->kind == FAKE_UMC ? TOP : counter->hardware & TOP;
}

static bool selects(const struct unit *unit, const struct counter *counter, uint64_t config)
{
	uint64_t own = counter->config, event = own & 0xff;

	if (unit->kind != FAKE_L3)
		return (own & ~(UINT64_C(3) << 59)) == config;

	/*
	 * The sampled-latency events need sliceid=3, which the driver keeps only with a threadmask.
	 */
	if ((event == 0xac || event == 0xad) && ((own >> 48 & 7) != 3 || !(own >> 56 & 3)))
		return false;
	return (own & 0xffff) == (config & 0xffff);
}

/* Pinned groups first, then the rest in order until one does not fit. Returns whether all did. */
static bool schedule(struct unit *unit)
{
	unsigned room = unit->counters > unit->pinned ? unit->counters - unit->pinned : 0;
	bool all = true;

	for (int pinned = 1; pinned >= 0; pinned--) {
		for (unsigned i = 0; i < unit->queued; i++) {
			struct group *group = unit->queue[i];

			if (group->pinned != pinned || group->frozen || group->failed)
				continue;
			if (group->on && (!all || group->size > room))
				fold(group);
			group->on = all && group->size <= room;
			if (group->on)
				room -= group->size;
			else if (pinned)
				group->failed = true;
			else
				all = false;
		}
	}
	return all;
}

static void set_enabled(struct group *group, bool enabled)
{
	struct unit *unit = group->unit;
	unsigned kept = 0;

	if (group->enabled == enabled)
		return;
	for (unsigned i = 0; i < unit->queued; i++)
		if (unit->queue[i] != group)
			unit->queue[kept++] = unit->queue[i];
	if (enabled && kept == MAX_QUEUE)
		abort();
	if (enabled)
		unit->queue[kept++] = group;
	unit->queued = kept;
	fold(group);
	group->enabled = enabled;
	group->on = false;
	fake_kernel->stats.enabled_groups += enabled ? 1 : -1UL;
	schedule(unit);
}

static void run(struct unit *unit, uint64_t ns)
{
	for (unsigned i = 0; i < unit->queued; i++) {
		struct group *group = unit->queue[i];

		if (group->frozen)
			continue;
		group->time_enabled += ns;
		group->time_running += group->on ? ns : 0;
		for (struct counter *c = group->counter;
		     group->on && c < group->counter + group->size; c++) {
			double per_ns = fake_kernel->rate;
			uint64_t whole;

			for (unsigned f = 0; f < unit->flows; f++)
				per_ns += selects(unit, c, unit->flow[f].config)
						  ? unit->flow[f].per_ns
						  : 0;
			c->fraction += per_ns * (double)ns;
			whole = (uint64_t)c->fraction;
			c->fraction -= (double)whole;
			add(unit, c, whole);
		}
	}
}

static void rotate(struct unit *unit)
{
	struct group *first = unit->queue[0];

	for (unsigned i = 1; i < unit->queued; i++)
		unit->queue[i - 1] = unit->queue[i];
	unit->queue[unit->queued - 1] = first;
	schedule(unit);
	first = unit->queue[0];
	if (!first->on && !first->frozen && unit->counters > unit->pinned)
		first->counter[0].count += STRAY_COUNT;
}

void fake_run_until(uint64_t end)
{
	for (enum fake_kind kind = 0; kind < FAKE_KINDS; kind++) {
		for_each_unit(unit, kind, FAKE_ALL) {
			for (uint64_t now = fake_kernel->now, next; unit->queued && now < end;
			     now = next) {
				uint64_t tick = (now / FAKE_TURN + 1) * FAKE_TURN;
				bool crowded = !schedule(unit);

				next = crowded && tick < end ? tick : end;
				run(unit, next - now);
				if (crowded && next == tick)
					rotate(unit);
			}
		}
	}
	fake_kernel->now = end;
}

static struct unit *find_unit(uint32_t type, int cpu)
{
	for (enum fake_kind kind = 0; kind < FAKE_KINDS; kind++)
		for_each_unit(unit, kind, FAKE_ALL)
			if (unit->type == type &&
			    (cpu < 0 || fake_same_domain(kind, unit->cpu, cpu)))
				return unit;
	return NULL;
}

bool fake_owns_type(uint32_t type)
{
	return find_unit(type, -1) != NULL;
}

static struct group *new_group(struct unit *unit, int cpu)
{
	for_each_group(group) {
		if (!group->unit) {
			*group = (struct group){ .unit = unit, .opener = getpid(), .cpu = cpu };
			return group;
		}
	}
	abort();
}

/* *@group is the leader's, or NULL for a new one. */
int fake_open(const struct perf_event_attr *attr, int pid, int cpu, struct group **group)
{
	int refusal = fake_kernel->refusal[find_unit(attr->type, -1)->kind];
	struct unit *unit;

	fake_kernel->stats.opens++;
	if (refusal)
		return -refusal;
	if (pid != -1 || cpu < 0 || cpu >= MAX_CPUS || attr->exclude_user || attr->exclude_kernel ||
	    attr->exclude_hv || attr->exclude_idle || attr->exclude_host || attr->exclude_guest)
		return -EINVAL;
	if (attr->sample_period)
		return -EOPNOTSUPP;
	unit = find_unit(attr->type, cpu);
	if (!unit || !fake_kernel->cpu[cpu].online)
		return -ENODEV;
	if (*group && ((*group)->unit != unit || attr->disabled || (*group)->size == MAX_MEMBERS ||
		       (unit->counters && (*group)->size == unit->counters)))
		return -EINVAL;

	if (!*group) {
		*group = new_group(unit, cpu);
		(*group)->pinned = attr->pinned;
	}
	(*group)->counter[(*group)->size++].config = attr->config;
	if ((*group)->size == 1 && !attr->disabled)
		set_enabled(*group, true);
	return 0;
}

/* The product must never reset a count that others share, so that is not even offered. */
int fake_ioctl(struct group *group, unsigned long request)
{
	fake_kernel->stats.ioctls++;
	if (request != PERF_EVENT_IOC_ENABLE && request != PERF_EVENT_IOC_DISABLE)
		abort();
	set_enabled(group, request == PERF_EVENT_IOC_ENABLE);
	return 0;
}

ssize_t fake_read(struct group *group, uint64_t *buf, size_t size)
{
	unsigned count = group->broken ? 1 : group->size;

	fake_kernel->stats.reads++;
	if (group->failed)
		return 0;
	if (size < (3 + count) * sizeof(*buf))
		return -ENOSPC;
	fold(group);
	buf[0] = count;
	buf[1] = group->time_enabled - fake_kernel->late;
	buf[2] = group->time_running - fake_kernel->late;
	fake_kernel->late = 0;
	for (unsigned i = 0; i < count; i++)
		buf[3 + i] = group->counter[i].count;
	return (ssize_t)((3 + count) * sizeof(*buf));
}

void fake_release(struct group *group)
{
	if (group->opener != getpid())
		return;
	set_enabled(group, false);
	group->unit = NULL;
}

void fake_inject(enum fake_kind kind, int which, uint64_t config, uint64_t count)
{
	fake_lock();
	for_each_unit(unit, kind, which) {
		for (unsigned i = 0; i < unit->queued; i++) {
			struct group *group = unit->queue[i];

			for (unsigned m = 0; group->on && !group->frozen && m < group->size; m++)
				if (selects(unit, &group->counter[m], config))
					add(unit, &group->counter[m], count);
		}
	}
	fake_unlock();
}

void fake_flow(enum fake_kind kind, int which, uint64_t config, double per_ns)
{
	fake_lock();
	for_each_unit(unit, kind, which) {
		unsigned f = 0;

		while (f < unit->flows && unit->flow[f].config != config)
			f++;
		if (f == MAX_FLOWS)
			abort();
		unit->flows += f == unit->flows;
		unit->flow[f].config = config;
		unit->flow[f].per_ns = per_ns;
	}
	fake_unlock();
}

void fake_rate(double per_ns)
{
	fake_lock();
	fake_kernel->rate = per_ns;
	fake_unlock();
}

void fake_advance(uint64_t ns)
{
	fake_lock();
	fake_kernel->real_offset += (int64_t)ns;
	fake_run_until(fake_kernel->now + ns);
	fake_unlock();
}

void fake_follow_real_time(void)
{
	fake_kernel->real_offset = (int64_t)(fake_kernel->now - fake_real_now());
	fake_kernel->real_time = true;
}

void fake_pin(enum fake_kind kind, int which, unsigned counters)
{
	fake_lock();
	for_each_unit(unit, kind, which) {
		unit->pinned = counters;
		schedule(unit);
	}
	fake_unlock();
}

void fake_compete(enum fake_kind kind, int which, unsigned counters)
{
	fake_lock();
	for_each_unit(unit, kind, which) {
		struct group *group = new_group(unit, -1);

		group->size = counters;
		set_enabled(group, true);
		fake_kernel->stats.enabled_groups--;
	}
	fake_unlock();
}

void fake_counters(enum fake_kind kind, unsigned counters)
{
	for_each_unit(unit, kind, FAKE_ALL)
		unit->counters = counters;
}

void fake_refuse(enum fake_kind kind, int error)
{
	fake_kernel->refusal[kind] = error;
}

void fake_offline(int cpu, bool move)
{
	fake_lock();
	fake_kernel->cpu[cpu].online = false;
	for_each_group(group)
		if (group->unit && group->cpu == cpu && !move)
			group->frozen = group->broken = true;
	fake_unlock();
}

void fake_freeze(enum fake_kind kind, int which)
{
	fake_lock();
	for_each_unit(unit, kind, which)
		for_each_group(group)
			group->frozen = group->frozen || group->unit == unit;
	fake_unlock();
}

void fake_hold_clock(uint64_t ns)
{
	fake_kernel->late = ns;
}

void fake_clobber(enum fake_kind kind, int which)
{
	fake_lock();
	for_each_unit(unit, kind, which)
		for (unsigned i = 0; i < unit->queued; i++)
			for (unsigned m = 0; m < unit->queue[i]->size; m++)
				unit->queue[i]->counter[m].hardware = 0;
	fake_unlock();
}

size_t fake_programmed(enum fake_kind kind, int which, uint64_t *config, size_t room)
{
	size_t count = 0;

	fake_lock();
	for_each_unit(unit, kind, which)
		for (unsigned i = 0; i < unit->queued; i++)
			for (unsigned m = 0; m < unit->queue[i]->size && count < room; m++)
				config[count++] = unit->queue[i]->counter[m].config;
	fake_unlock();
	return count;
}

struct fake_stats fake_stats(void)
{
	struct fake_stats stats;

	fake_lock();
	stats = fake_kernel->stats;
	stats.descriptors = fake_descriptors();
	fake_unlock();
	return stats;
}
