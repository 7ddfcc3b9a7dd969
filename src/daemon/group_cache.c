// SPDX-License-Identifier: BSD-3-Clause
/*
 * When its CPU goes offline, a group can fall apart, which a read shows, or freeze, which shows
 * only as a time_enabled that stands still (Linux 6.12.95, and any kernel once the whole domain is
 * gone). A group that a holder has disabled looks the same, and is as useless. One that was
 * disabled at the time can be enabled, and its time_enabled may then move, but it never runs.
 * And a memory controller's counter sticks at its top. The library gives up each such group and
 * asks for a new one, which must not be the same.
 */
#include "daemon/group_cache.h"

#include <stdlib.h>
#include <string.h>

#include "backend/perf.h"

#define LAG_NS (2 * NS_PER_MS)	       /* of time_enabled behind our clock: enough to suspect it */
#define STILL_NS (12 * NS_PER_MS)      /* longer than a kernel's clock stands between two ticks */
#define FRESH_NS (100 * NS_PER_MS)     /* so that many ranks do not cost a read each */
#define LONGEST_WAIT_NS (2 * NS_PER_S) /* for a time slice; a client retries for twice as long */

struct zen_cached_group *zen_cached_group_new(const struct zen_instance *instance,
					      const struct zen_config *configs, const int *fds,
					      size_t nr, uint64_t slice_ns)
{
	struct zen_cached_group *group = calloc(1, sizeof(*group));

	if (!group) {
		zen_perf_close(fds, nr);
		return NULL;
	}
	group->instance = *instance;
	group->nr = nr;
	memcpy(group->configs, configs, nr * sizeof(*configs));
	memcpy(group->fds, fds, nr * sizeof(*fds));
	group->seen_at = zen_now();
	group->starved_ns = ZEN_STARVED_SLICES * slice_ns;
	if (group->starved_ns > LONGEST_WAIT_NS)
		group->starved_ns = LONGEST_WAIT_NS;
	return group;
}

void zen_cached_group_delete(struct zen_cached_group *group)
{
	zen_perf_close(group->fds, group->nr);
	free(group);
}

bool zen_cached_group_matches(const struct zen_cached_group *group,
			      const struct zen_instance *instance, const struct zen_config *configs,
			      size_t nr)
{
	return !group->dead && group->instance.type == instance->type &&
	       group->instance.cpu == instance->cpu &&
	       strcmp(group->instance.pmu, instance->pmu) == 0 && group->nr == nr &&
	       memcmp(group->configs, configs, nr * sizeof(*configs)) == 0;
}

static bool read_group(struct zen_cached_group *group, struct zen_group_read *reading)
{
	group->dead |= !zen_perf_read(group->fds[0], reading, group->nr);
	for (size_t i = 0; !group->dead && i < group->nr; i++)
		group->dead = group->instance.kind == ZEN_UMC && zen_is_at_top(reading->value[i]);
	return !group->dead;
}

static void record_times(struct zen_cached_group *group, const struct zen_group_read *reading)
{
	if (reading->running != group->seen_running)
		group->waits_since = reading->enabled;
	group->seen_enabled = reading->enabled;
	group->seen_running = reading->running;
	group->seen_at = zen_now();
}

/* Reads the group, and if it is enabled, compares its time_enabled with our clock. */
static void check_times(struct zen_cached_group *group, bool must_run)
{
	uint64_t elapsed = zen_now() - group->seen_at;
	struct zen_group_read reading;

	if (!read_group(group, &reading) || !group->enabled)
		return;
	if (reading.enabled == group->seen_enabled) {
		group->unverified |= elapsed > LAG_NS;
		group->dead = elapsed >= STILL_NS;
		return;
	}
	group->unverified = elapsed > reading.enabled - group->seen_enabled + LAG_NS ||
			    (must_run && reading.running == group->seen_running);
	record_times(group, &reading);
	group->dead = reading.enabled - group->waits_since >= group->starved_ns;
}

static int set_enabled(struct zen_cached_group *group, bool on)
{
	struct zen_group_read reading;
	int error;

	if (group->enabled == on)
		return 0;
	if (!on)
		check_times(group, false);
	error = zen_perf_enable(group->fds[0], on);
	if (error) {
		group->dead = true;
		return error;
	}
	group->enabled = on;
	group->seen_at = zen_now();
	/* time_enabled will go on from here. When a handle enables it, it has not moved. */
	if (!group->nr_enabled && read_group(group, &reading))
		record_times(group, &reading);
	group->waits_since = group->seen_enabled;
	return 0;
}

int zen_cached_group_sync(struct zen_cached_group *group)
{
	return set_enabled(group, group->nr_enabled > 0);
}

bool zen_cached_group_verify(struct zen_cached_group *group)
{
	if (!group->unverified && zen_now() - group->seen_at < FRESH_NS)
		return true;
	if (!group->enabled) {
		group->unverified = true;
		set_enabled(group, true);
	}
	check_times(group, !group->nr_enabled);
	if (group->unverified && !group->dead)
		return false;
	zen_cached_group_sync(group);
	return true;
}
