// SPDX-License-Identifier: BSD-3-Clause
#include "counting/group.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "backend/perf.h"

static struct zen_group **bucket_of(struct zen_groups *groups, const struct zen_instance *instance,
				    const struct zen_config *first)
{
	uint64_t hash = zen_hash(ZEN_HASH_START, instance->pmu, strlen(instance->pmu));

	hash = zen_hash(hash, first, sizeof(*first)) + (uint64_t)instance->cpu;
	return &groups->buckets[hash % ZEN_COUNT(groups->buckets)];
}

static bool serves(const struct zen_group *group, const struct zen_instance *instance,
		   const struct zen_config *configs, size_t nr)
{
	if (group->retired || group->nr != nr || group->instance.cpu != instance->cpu ||
	    strcmp(group->instance.pmu, instance->pmu) != 0)
		return false;
	for (size_t i = 0; i < nr; i++)
		if (memcmp(&group->members[i].config, &configs[i], sizeof(*configs)) != 0)
			return false;
	return true;
}

struct zen_group *zen_group_get(struct zen_groups *groups, const struct zen_instance *instance,
				const struct zen_config *configs, size_t nr)
{
	struct zen_group *group = *bucket_of(groups, instance, configs);

	while (group && !serves(group, instance, configs, nr))
		group = group->next;
	if (group)
		group->refcount++;
	return group;
}

static bool is_ours(const struct zen_member *member)
{
	return member->fd >= 0 && zen_perf_id(member->fd) == member->id;
}

static void give_up(struct zen_group *group)
{
	zen_poke(group->leader, -1);
	zen_group_retire(group);
}

bool zen_group_is_closed(struct zen_group *group)
{
	if (group->leader >= 0 && !is_ours(group->members))
		give_up(group);
	return group->leader < 0;
}

/*
 * A service's group that the program has closed can come again under the same numbers, and has the
 * same ids. So one that is known to be closed must not be closed a second time.
 */
static void close_group(struct zen_group *group, bool inherited)
{
	for (size_t i = group->nr; group->leader >= 0 && i--;)
		if (is_ours(&group->members[i]))
			close(group->members[i].fd);
	give_up(group);
	zen_backend_release(&group->origin, inherited);
}

enum zen_status zen_group_open(struct zen_group **group, struct zen_groups *groups,
			       const struct zen_machine *machine,
			       const struct zen_instance *instance,
			       const struct zen_config *configs, size_t nr, struct zen_error *err)
{
	struct zen_group *g = calloc(1, sizeof(*g) + nr * sizeof(g->members[0]));
	struct zen_group **bucket = bucket_of(groups, instance, configs);
	int fd[ZEN_MAX_COUNTERS];
	enum zen_status status;

	if (!g)
		return zen_fail_nomem(err);
	status = zen_backend_open(&groups->backend, machine, instance, configs, nr, fd, &g->origin,
				  err);
	if (status) {
		free(g);
		return status;
	}
	for (size_t i = 0; i < nr; i++)
		g->members[i] = (struct zen_member){ configs[i], zen_perf_id(fd[i]), fd[i] };
	g->leader = g->origin.leader;
	g->nr = nr;

	/* Without ids we could tell neither our descriptors nor our snapshots from others'. */
	if (!g->members[0].id) {
		close_group(g, false);
		free(g);
		return zen_fail(err, ZEN_EPERM,
				"a seccomp filter or security module blocks ioctl() on counters; "
				"allow it");
	}
	g->instance = *instance;
	g->refcount = 1;
	g->next = *bucket;
	*group = *bucket = g;
	return ZEN_OK;
}

void zen_group_put(struct zen_groups *groups, struct zen_group *group)
{
	struct zen_group **link = bucket_of(groups, &group->instance, &group->members[0].config);

	if (--group->refcount)
		return;
	while (*link != group)
		link = &(*link)->next;
	*link = group->next;
	close_group(group, false);
	free(group);
}

static void append(struct zen_origin ***end, struct zen_origin *origin)
{
	origin->next = NULL;
	**end = origin;
	*end = &origin->next;
}

enum zen_status zen_groups_enable(struct zen_group *const *groups, size_t nr, struct zen_error *err)
{
	struct zen_origin *idle = NULL, **end = &idle;
	enum zen_status status = ZEN_OK;

	for (size_t i = 0; i < nr; i++)
		if (zen_group_is_closed(groups[i]))
			status = zen_fail(err, ZEN_ESYSTEM,
					  "the program closed the counters' file descriptors");
	if (status)
		return status;

	for (size_t i = 0; i < nr; i++)
		if (!groups[i]->enabled_by++)
			append(&end, &groups[i]->origin);
	status = zen_backend_enable(idle, err);
	if (!status)
		return ZEN_OK;
	zen_backend_disable(idle);
	for (size_t i = 0; i < nr; i++)
		if (!--groups[i]->enabled_by)
			zen_group_retire(groups[i]);
	return status;
}

void zen_groups_disable(struct zen_group *const *groups, size_t nr)
{
	struct zen_origin *unused = NULL, **end = &unused;

	for (size_t i = 0; i < nr; i++)
		if (!--groups[i]->enabled_by && !zen_group_is_closed(groups[i]))
			append(&end, &groups[i]->origin);
	zen_backend_disable(unused);
}

void zen_groups_find_closed(struct zen_groups *groups)
{
	for (size_t i = 0; i < ZEN_COUNT(groups->buckets); i++)
		for (struct zen_group *group = groups->buckets[i]; group; group = group->next)
			zen_group_is_closed(group);
}

void zen_groups_forget(struct zen_groups *groups)
{
	for (size_t i = 0; i < ZEN_COUNT(groups->buckets); i++)
		for (struct zen_group *group = groups->buckets[i]; group; group = group->next)
			close_group(group, true);
	zen_backend_close(&groups->backend);
}
