// SPDX-License-Identifier: BSD-3-Clause
#include "backend/perf.h"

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

void zen_perf_close(const int *fds, size_t nr)
{
	while (nr)
		close(fds[--nr]);
}

int zen_perf_other_cpu(const struct zen_machine *machine, const struct zen_instance *instance,
		       int after)
{
	for (int cpu = after + 1; cpu < machine->topology.cpus; cpu++) {
		struct zen_error ignored;
		int domain;

		if (cpu != instance->cpu && zen_topology_place(&machine->topology, cpu) &&
		    !zen_machine_domain(machine, instance->kind, cpu, &domain, &ignored) &&
		    domain == instance->domain)
			return cpu;
	}
	return -1;
}

static int open_group_on(int *fds, const struct zen_instance *instance, int cpu,
			 const struct zen_config *configs, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		fds[i] = zen_perf_open(instance->type, &configs[i], cpu,
				       i ? ZEN_PERF_MEMBER : ZEN_PERF_LEADER, i ? fds[0] : -1);
		if (fds[i] < 0) {
			zen_perf_close(fds, i);
			return fds[i];
		}
	}
	return 0;
}

int zen_perf_open_group(int *fds, const struct zen_machine *machine,
			const struct zen_instance *instance, const struct zen_config *configs,
			size_t nr)
{
	int error = open_group_on(fds, instance, instance->cpu, configs, nr), cpu = -1;

	while (error == -ENODEV && (cpu = zen_perf_other_cpu(machine, instance, cpu)) >= 0)
		error = open_group_on(fds, instance, cpu, configs, nr);
	return error;
}

bool zen_perf_has_idle_counter(const struct zen_instance *instance)
{
	static const struct zen_config any_event;
	int fd = zen_perf_open(instance->type, &any_event, instance->cpu, ZEN_PERF_LEADER, -1);
	struct zen_group_read reading;
	bool ran = fd >= 0 && !zen_perf_enable(fd, true) && zen_perf_read(fd, &reading, 1) &&
		   reading.running;

	if (fd >= 0)
		close(fd);
	return ran;
}

/* A pinned counter displaces a multiplexed one, but not one that was pinned before it. */
int zen_perf_free_counters(const struct zen_instance *instance, unsigned most)
{
	static const struct zen_config any_event;
	unsigned opened = 0, placed = 0;
	int fds[ZEN_MAX_COUNTERS] = { 0 }, error = 0;

	while (placed == opened && opened < most && !error) {
		struct zen_group_read reading;

		fds[opened] = zen_perf_open(instance->type, &any_event, instance->cpu,
					    ZEN_PERF_PINNED, -1);
		if (fds[opened] < 0)
			error = fds[opened];
		else
			placed += zen_perf_read(fds[opened++], &reading, 1);
	}
	zen_perf_close(fds, opened);
	return error ? error : (int)placed;
}

uint64_t zen_perf_id(int fd)
{
	uint64_t id = 0;

	return ioctl(fd, PERF_EVENT_IOC_ID, &id) ? 0 : id;
}

/* Without PERF_IOC_FLAG_GROUP the members keep their own state, and follow the leader. */
int zen_perf_enable(int leader, bool on)
{
	return ioctl(leader, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) ? -errno : 0;
}
