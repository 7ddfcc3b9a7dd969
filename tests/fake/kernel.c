// SPDX-License-Identifier: BSD-3-Clause
/* The fake kernel's perf core and driver: opening, scheduling and counting. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "state.h"

#define TOP ((UINT64_C(1) << 48) - 1)
#define STRAY_COUNT 1000 /* what a failed attempt to schedule a group leaves in its counters */

#define for_each_instance(u, kind, which)                                                      \
	for (struct instance *u = fake_kernel->instance[kind] + ((which) < 0 ? 0 : (which));   \
	     (u) <                                                                             \
	     fake_kernel->instance[kind] + ((which) < 0 ? fake_instances(kind) : (which) + 1); \
	     (u)++)

#define for_each_group(g) \
	for (struct group *g = fake_kernel->group; (g) < fake_kernel->group + MAX_GROUPS; (g)++)

/* The driver takes the difference between two reads of a register as a signed number. */
static void fold(struct group *group)
{
	unsigned spare =
		64 - (group->instance->kind == FAKE_UMC ? fake_kernel->controller_bits : 48);

	for (struct counter *c = group->counter; c < group->counter + group->size; c++) {
		c->count += (uint64_t)((int64_t)((c->hardware - c->seen) << spare) >> spare);
		c->seen = c->hardware;
	}
}

static void add(const struct instance *instance, struct counter *counter, uint64_t count)
{
	counter->hardware += count;
	if (counter->hardware > TOP)
		counter->hardware = instance->kind == FAKE_UMC ? TOP : counter->hardware & TOP;
}

static bool selects(const struct instance *instance, const struct counter *counter, uint64_t config)
{
	uint64_t own = counter->config, event = own & 0xff;

	if (instance->kind != FAKE_L3)
		return (own & ~(UINT64_C(3) << 59)) == config;

	/*
	 * The sampled-latency events need sliceid=3, which the driver keeps only with a threadmask.
	 */
	if ((event == 0xac || event == 0xad) && ((own >> 48 & 7) != 3 || !(own >> 56 & 3)))
		return false;
	return (own & 0xffff) == (config & 0xffff);
}

/* Pinned groups first, then the rest in order until one does not fit. Returns whether all did. */
static bool schedule(struct instance *instance)
{
	unsigned room =
		instance->counters > instance->pinned ? instance->counters - instance->pinned : 0;
	bool all = true;

	for (int pinned = 1; pinned >= 0; pinned--) {
		for (unsigned i = 0; i < instance->queued; i++) {
			struct group *group = instance->queue[i];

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
	struct instance *instance = group->instance;
	unsigned kept = 0;

	if (group->enabled == enabled)
		return;
	for (unsigned i = 0; i < instance->queued; i++)
		if (instance->queue[i] != group)
			instance->queue[kept++] = instance->queue[i];
	if (enabled && kept == MAX_QUEUE)
		abort();
	instance->queued = kept + enabled;
	for (; enabled && kept && instance->queue[kept - 1]->order > group->order; kept--)
		instance->queue[kept] = instance->queue[kept - 1];
	if (enabled)
		instance->queue[kept] = group;
	fold(group);
	group->enabled = enabled;
	group->on = false;
	fake_kernel->stats.enabled_groups += enabled ? 1 : -1UL;
	schedule(instance);

	/* The call takes a moment, which a group's times show even if the test's clock stands. */
	group->time_enabled += enabled;
	group->time_running += group->on;
}

static void run(struct instance *instance, uint64_t ns)
{
	for (unsigned i = 0; i < instance->queued; i++) {
		struct group *group = instance->queue[i];

		if (group->frozen)
			continue;
		group->time_enabled += ns;
		group->time_running += group->on ? ns : 0;
		for (struct counter *c = group->counter;
		     group->on && c < group->counter + group->size; c++) {
			double per_ns = fake_kernel->rate;
			uint64_t whole;

			for (unsigned f = 0; f < instance->flows; f++)
				per_ns += selects(instance, c, instance->flow[f].config)
						  ? instance->flow[f].per_ns
						  : 0;
			c->fraction += per_ns * (double)ns;
			whole = (uint64_t)c->fraction;
			c->fraction -= (double)whole;
			add(instance, c, whole);
		}
	}
}

static void rotate(struct instance *instance)
{
	struct group *first = instance->queue[0];

	for (unsigned i = 1; i < instance->queued; i++)
		instance->queue[i - 1] = instance->queue[i];
	instance->queue[instance->queued - 1] = first;
	first->order = ++fake_kernel->orders;
	schedule(instance);
	first = instance->queue[0];
	if (!first->on && !first->frozen && instance->counters > instance->pinned)
		first->counter[0].count += STRAY_COUNT;
}

void fake_run_until(uint64_t end)
{
	for (enum fake_kind kind = 0; kind < FAKE_KINDS; kind++) {
		for_each_instance(instance, kind, FAKE_ALL) {
			for (uint64_t now = fake_kernel->now, next; instance->queued && now < end;
			     now = next) {
				uint64_t tick = (now / FAKE_SLICE + 1) * FAKE_SLICE;
				bool crowded = !schedule(instance);

				next = crowded && tick < end ? tick : end;
				run(instance, next - now);
				if (crowded && next == tick)
					rotate(instance);
			}
		}
	}
	fake_kernel->now = end;
}

static struct instance *find_instance(uint32_t type, int cpu)
{
	for (enum fake_kind kind = 0; kind < FAKE_KINDS; kind++)
		for_each_instance(instance, kind, FAKE_ALL)
			if (instance->type == type &&
			    (cpu < 0 || fake_same_domain(kind, instance->cpu, cpu)))
				return instance;
	return NULL;
}

bool fake_owns_type(uint32_t type)
{
	return find_instance(type, -1) != NULL;
}

static struct group *new_group(struct instance *instance, int cpu)
{
	for_each_group(group) {
		if (!group->instance) {
			uint64_t order = ++fake_kernel->orders;
			uint64_t slot = (uint64_t)(group - fake_kernel->group);

			*group = (struct group){ .instance = instance,
						 .id = fake_kernel->first_id +
						       (order * MAX_GROUPS + slot) * MAX_MEMBERS,
						 .order = order,
						 .opener = getpid(),
						 .holds = 1,
						 .cpu = cpu };
			return group;
		}
	}
	abort();
}

struct group *fake_group_of(uint64_t id)
{
	struct group *group = &fake_kernel->group[id / MAX_MEMBERS % MAX_GROUPS];

	return id >= fake_kernel->first_id && group->id == id - id % MAX_MEMBERS ? group : NULL;
}

/* *@group is the leader's, or NULL for a new one. */
int fake_open(const struct perf_event_attr *attr, int pid, int cpu, struct group **group)
{
	int refusal = fake_kernel->refusal[find_instance(attr->type, -1)->kind];
	struct instance *instance;

	fake_kernel->stats.opens++;
	if (refusal)
		return -refusal;
	if (pid != -1 || cpu < 0 || cpu >= MAX_CPUS || attr->exclude_user || attr->exclude_kernel ||
	    attr->exclude_hv || attr->exclude_idle || attr->exclude_host || attr->exclude_guest)
		return -EINVAL;
	if (attr->sample_period)
		return -EOPNOTSUPP;
	instance = find_instance(attr->type, cpu);
	if (!instance || !fake_kernel->cpu[cpu].online)
		return -ENODEV;
	if (*group &&
	    ((*group)->instance != instance || attr->disabled || (*group)->size == MAX_MEMBERS ||
	     (instance->counters && (*group)->size == instance->counters)))
		return -EINVAL;

	if (!*group) {
		*group = new_group(instance, cpu);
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
	if (fake_kernel->read_ns)
		fake_run_until(fake_kernel->now + fake_kernel->read_ns);
	if (group->failed || !group->instance)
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

void fake_hold(struct group *group, int change)
{
	if (group->opener != getpid())
		return;
	group->holds += change;
	if (group->holds)
		return;
	set_enabled(group, false);
	group->instance = NULL;
}

void fake_inject(enum fake_kind kind, int which, uint64_t config, uint64_t count)
{
	fake_lock();
	for_each_instance(instance, kind, which) {
		for (unsigned i = 0; i < instance->queued; i++) {
			struct group *group = instance->queue[i];

			for (unsigned m = 0; group->on && !group->frozen && m < group->size; m++)
				if (selects(instance, &group->counter[m], config))
					add(instance, &group->counter[m], count);
		}
	}
	fake_unlock();
}

void fake_flows(enum fake_kind kind, int which, const uint64_t *configs, const double *per_ns,
		size_t nr)
{
	fake_lock();
	for_each_instance(instance, kind, which) {
		for (size_t i = 0; i < nr; i++) {
			unsigned f = 0;

			while (f < instance->flows && instance->flow[f].config != configs[i])
				f++;
			if (f == MAX_FLOWS)
				abort();
			instance->flows += f == instance->flows;
			instance->flow[f].config = configs[i];
			instance->flow[f].per_ns = per_ns[i];
		}
	}
	fake_unlock();
}

void fake_flow(enum fake_kind kind, int which, uint64_t config, double per_ns)
{
	fake_flows(kind, which, &config, &per_ns, 1);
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
	for_each_instance(instance, kind, which) {
		instance->pinned = counters;
		schedule(instance);
	}
	fake_unlock();
}

void fake_compete(enum fake_kind kind, int which, unsigned counters)
{
	fake_lock();
	for_each_instance(instance, kind, which) {
		struct group *group = new_group(instance, -1);

		group->size = counters;
		set_enabled(group, true);
		fake_kernel->stats.enabled_groups--;
	}
	fake_unlock();
}

void fake_counters(enum fake_kind kind, unsigned counters)
{
	for_each_instance(instance, kind, FAKE_ALL)
		instance->counters = counters;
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
		if (group->instance && group->cpu == cpu && !move)
			group->frozen = group->broken = true;
	fake_unlock();
}

void fake_freeze(enum fake_kind kind, int which)
{
	fake_lock();
	for_each_instance(instance, kind, which)
		for_each_group(group)
			group->frozen = group->frozen || group->instance == instance;
	fake_unlock();
}

void fake_read_cost(uint64_t ns)
{
	fake_kernel->read_ns = ns;
}

void fake_controller_bits(unsigned bits)
{
	fake_kernel->controller_bits = bits;
}

void fake_hold_clock(uint64_t ns)
{
	fake_kernel->late = ns;
}

void fake_clobber(enum fake_kind kind, int which)
{
	fake_lock();
	for_each_instance(instance, kind, which)
		for (unsigned i = 0; i < instance->queued; i++)
			for (unsigned m = 0; m < instance->queue[i]->size; m++)
				instance->queue[i]->counter[m].hardware = 0;
	fake_unlock();
}

size_t fake_programmed(enum fake_kind kind, int which, uint64_t *config, size_t room)
{
	size_t count = 0;

	fake_lock();
	for_each_instance(instance, kind, which)
		for (unsigned i = 0; i < instance->queued; i++)
			for (unsigned m = 0; m < instance->queue[i]->size && count < room; m++)
				config[count++] = instance->queue[i]->counter[m].config;
	fake_unlock();
	return count;
}

struct fake_stats fake_stats(void)
{
	struct fake_stats stats;

	fake_lock();
	stats = fake_kernel->stats;
	fake_unlock();
	stats.descriptors = fake_descriptors();
	return stats;
}
