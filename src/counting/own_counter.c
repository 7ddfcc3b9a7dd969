// SPDX-License-Identifier: BSD-3-Clause
#include "counting/own_counter.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CYCLES 0x76

/* What read() gives for a group's leader. */
struct group_reading {
	uint64_t count;
	uint64_t value[OWN_MAX_EVENTS];
};

static int open_event(uint64_t config, int leader)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = config,
		.read_format = PERF_FORMAT_GROUP,
		.exclude_kernel = true,
		.exclude_hv = true,
		.exclude_guest = true,
		.pinned = leader < 0,
	};

	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

/*
 * A pinned group that is off the counters reads as the end of a file. Its running time would not
 * tell: just after an open that is 0 if the kernel's clock is coarse, as in some virtual machines.
 */
static bool read_group(int leader, struct group_reading *group)
{
	return read(leader, group, sizeof(*group)) > 0;
}

static void close_all(const int *fd, size_t count)
{
	while (count)
		close(fd[--count]);
}

static enum zen_status explain_refusal(const struct zen_machine *machine, int error,
				       struct zen_error *err)
{
	char level[16] = "";

	if (error == ENOENT || error == EOPNOTSUPP || error == ENODEV)
		return zen_fail(err, ZEN_EABSENT, "%s",
				zen_processor_has_flag(&machine->fs, "hypervisor")
					? "this is a virtual machine, and its hypervisor hides the "
					  "core's counters; use one that has a virtual PMU"
					: "the kernel has no driver for the core's counters; see "
					  "dmesg | grep 'Performance Events'");
	if (error == EACCES &&
	    !zen_sysfs_text(&machine->fs, level, sizeof(level), err, ZEN_PARANOID) &&
	    strtol(level, NULL, 10) > OWN_PARANOID)
		return zen_fail(err, ZEN_EPERM,
				"perf_event_paranoid is %s, which denies even a thread's own "
				"events; run: sudo sysctl kernel.perf_event_paranoid=%d",
				level, OWN_PARANOID);
	if (error == EACCES || error == EPERM || error == ENOSYS)
		return zen_fail(err, ZEN_EPERM,
				"a container, seccomp filter or security module denies a thread's "
				"own events (%s); have it allow perf_event_open",
				strerror(error));
	return zen_fail(err, ZEN_ESYSTEM, "the kernel refused a counter of the core (%s)",
			strerror(error));
}

/* Another processor's encodings would open without an error, and count something else. */
static enum zen_status check_processor(const struct zen_machine *machine, struct zen_error *err)
{
	if (machine->fs.root)
		return zen_fail(err, ZEN_EABSENT,
				"a thread's own events are counted only on the live machine; unset "
				"PAPI_AMD_UNCORE_ROOT");
	return zen_own_formula_for(&machine->processor, OWN_L3_MISSES, err) ? ZEN_OK : err->status;
}

enum zen_status zen_own_access(const struct zen_machine *machine, unsigned *free,
			       struct zen_error *err)
{
	enum zen_status status = check_processor(machine, err);
	int fd[OWN_COUNTERS];
	unsigned opened = 0;

	*free = 0;
	while (!status && *free == opened && opened < OWN_COUNTERS) {
		struct group_reading group;

		fd[opened] = open_event(CYCLES, -1);
		if (fd[opened] < 0)
			status = explain_refusal(machine, errno, err);
		else
			*free += read_group(fd[opened++], &group);
	}
	close_all(fd, opened);
	return status;
}

enum zen_status zen_own_counter_open(struct zen_own_counter *counter,
				     const struct zen_machine *machine,
				     const struct zen_own_formula *formula, struct zen_error *err)
{
	enum zen_status status = check_processor(machine, err);

	counter->formula = formula;
	for (size_t i = 0; !status && i < zen_own_nr_events(formula); i++) {
		counter->fd[i] = open_event(zen_own_event_config(&formula->term[i]),
					    i ? counter->fd[0] : -1);
		if (counter->fd[i] < 0) {
			status = explain_refusal(machine, errno, err);
			close_all(counter->fd, i);
		}
	}
	return status;
}

void zen_own_counter_close(struct zen_own_counter *counter)
{
	close_all(counter->fd, zen_own_nr_events(counter->formula));
}

enum zen_status zen_own_counter_read(const struct zen_own_counter *counter,
				     struct zen_own_reading *reading, struct zen_error *err)
{
	const struct zen_own_formula *formula = counter->formula;
	struct group_reading group;

	if (!read_group(counter->fd[0], &group) || group.count != zen_own_nr_events(formula))
		return zen_fail(err, ZEN_EBUSY,
				"it needs %u of the core's %d counters, and others hold too many; "
				"the NMI watchdog's is freed by: sudo sysctl kernel.nmi_watchdog=0",
				zen_own_counters_needed(formula), OWN_COUNTERS);
	*reading = (struct zen_own_reading){ 0 };
	for (size_t i = 0; i < group.count; i++) {
		reading->term[i] = group.value[i];
		reading->value += group.value[i] * zen_own_about[formula->quantity].weight;
	}
	return ZEN_OK;
}
