/* SPDX-License-Identifier: BSD-3-Clause */
/* The CPUs and memory that a batch system or a container has given this process. */
#ifndef ZEN_MACHINE_CGROUP_H
#define ZEN_MACHINE_CGROUP_H

#include "machine/sysfs.h"

/*
 * Reads the process's cpuset, under cgroup v1 or v2, into @cpus; with no cpuset, the online CPUs.
 * Fails if the process is in a cgroup that it cannot see, since that may hold a cpuset.
 */
enum zen_status zen_cpuset_read(struct zen_bitmap *cpus, const struct zen_sysfs *fs,
				struct zen_error *err);

/* The NUMA nodes on which the cpuset lets it have memory; all if that cannot be told. */
void zen_cpuset_memory_nodes(struct zen_bitmap *nodes, const struct zen_sysfs *fs);

/* The least limit, in bytes, of its cgroup and those above; UINT64_MAX if none can be seen. */
uint64_t zen_cgroup_memory_limit(const struct zen_sysfs *fs);

#endif
