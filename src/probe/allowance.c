// SPDX-License-Identifier: BSD-3-Clause
#include "probe/allowance.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "machine/cgroup.h"

/* So that what several CPUs share is counted once. */
static bool is_first_of(const struct zen_bitmap *sharers, const struct zen_bitmap *allowed, int cpu)
{
	zen_bitmap_for_each(sharer, sharers)
		if (sharer < cpu && zen_bitmap_test(allowed, sharer))
			return false;
	return true;
}

static void add_cpu(struct allowance *allowance, const struct zen_sysfs *fs, int cpu)
{
	struct zen_bitmap sharers;
	struct zen_error ignored;
	char kib[32];

	allowance->cpus++;
	if (zen_sysfs_bitmap(fs, &sharers, &ignored,
			     ZEN_CPU_DIR "/cpu%d/topology/thread_siblings_list", cpu) ||
	    is_first_of(&sharers, &allowance->allowed, cpu))
		allowance->cores++;

	for (int i = 0;
	     !zen_sysfs_bitmap(fs, &sharers, &ignored,
			       ZEN_CPU_DIR "/cpu%d/cache/index%d/shared_cpu_list", cpu, i);
	     i++)
		if (is_first_of(&sharers, &allowance->allowed, cpu) &&
		    !zen_sysfs_text(fs, kib, sizeof(kib), &ignored,
				    ZEN_CPU_DIR "/cpu%d/cache/index%d/size", cpu, i))
			allowance->cache += strtoull(kib, NULL, 10) * 1024;
}

static uint64_t available_memory(const struct zen_sysfs *fs)
{
	static const char key[] = "MemAvailable:";
	struct zen_error ignored;
	char text[512], *found;

	if (zen_sysfs_text(fs, text, sizeof(text), &ignored, "proc/meminfo"))
		return UINT64_MAX;
	found = strstr(text, key);
	return found ? strtoull(found + strlen(key), NULL, 10) * 1024 : UINT64_MAX;
}

void allowance_read(struct allowance *allowance, const struct zen_sysfs *fs,
		    const struct zen_bitmap *allowed)
{
	uint64_t node = available_memory(fs), group = zen_cgroup_memory_limit(fs);

	*allowance = (struct allowance){ .allowed = *allowed, .memory = MIN(node, group) };
	zen_bitmap_for_each(cpu, allowed)
		add_cpu(allowance, fs, cpu);
}
