// SPDX-License-Identifier: BSD-3-Clause
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "perf.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

int zen_perf_open(uint32_t type, const struct zen_config *config, int cpu, enum zen_perf_role role,
		  int leader)
{
	/*
	 * The driver rejects every exclude_* bit. Members are opened enabled, because the kernel's
	 * check that a group fits skips disabled ones.
	 */
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = config->word[0],
		.config1 = config->word[1],
		.config2 = config->word[2],
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = role == ZEN_PERF_LEADER,
		.pinned = role == ZEN_PERF_PINNED,
	};
	long fd = syscall(SYS_perf_event_open, &attr, -1, cpu,
			  role == ZEN_PERF_MEMBER ? leader : -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : (int)fd;
}

/* Without PERF_IOC_FLAG_GROUP the members keep their own state, and follow the leader. */
int zen_perf_enable(int leader, bool on)
{
	return ioctl(leader, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) ? -errno : 0;
}
