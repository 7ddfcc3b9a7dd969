/* SPDX-License-Identifier: BSD-3-Clause */
/* What some CPUs of a node have between them: cores, caches, and memory that they may fill. */
#ifndef ZEN_PROBE_ALLOWANCE_H
#define ZEN_PROBE_ALLOWANCE_H

#include "machine/sysfs.h"

struct allowance {
	struct zen_bitmap allowed;
	int cpus, cores;
	uint64_t cache;	 /* bytes, of every cache that one of them uses; 0 if not known */
	uint64_t memory; /* bytes: the least of what the node and each cgroup above us can give */
};

void allowance_read(struct allowance *allowance, const struct zen_sysfs *fs,
		    const struct zen_bitmap *allowed);

#endif
