// SPDX-License-Identifier: BSD-3-Clause
#include "machine/machine.h"

#include <stdlib.h>

#include "base/clock.h"
#include "machine/instances.h"
#include "machine/missing_pmu.h"

/* Before Zen 4 the fabric's format advertises these event bits, but the driver masks them out. */
#define DROPPED_EVENT_BITS (UINT64_C(3) << 59)

static const struct {
	const char *name, *first_pmu;
	unsigned counters; /* sysfs does not tell */
} kinds[ZEN_KINDS] = {
	[ZEN_L3] = { .name = "amd_l3", .first_pmu = "amd_l3", .counters = 6 },
	[ZEN_DF] = { .name = "amd_df", .first_pmu = "amd_df", .counters = 4 },
	[ZEN_UMC] = { .name = "amd_umc", .first_pmu = "amd_umc_0", .counters = 4 },
};

const char *zen_kind_name(enum zen_kind kind)
{
	return kinds[kind].name;
}

bool zen_has_uncore_pmu(const struct zen_sysfs *fs)
{
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++)
		if (zen_sysfs_exists(fs, ZEN_PMU_DIR "/%s", kinds[kind].first_pmu))
			return true;
	return false;
}

static enum zen_status find_pmu(struct zen_machine *machine, enum zen_kind kind,
				struct zen_error *err)
{
	const char *name = kinds[kind].first_pmu;
	const struct zen_sysfs *fs = &machine->fs;
	struct zen_bitmap mask;
	enum zen_status status =
		zen_instance_read(&machine->pmu[kind].first, &mask, fs, kind, name, err);

	if (status && !zen_sysfs_exists(fs, ZEN_PMU_DIR "/%s", name))
		return zen_explain_missing_pmu(machine, kind, err);
	if (!status && kind == ZEN_L3 &&
	    !zen_sysfs_exists(fs, ZEN_PMU_DIR "/amd_l3/format/threadmask"))
		return zen_fail(err, ZEN_EABSENT,
				"this kernel's amd_l3 has no threadmask field, so an event would "
				"count one thread; use Linux 5.10 or later, or RHEL 8.4 or later");
	return status;
}

enum zen_status zen_machine_open(struct zen_machine **machine, const char *root,
				 struct zen_error *err)
{
	struct zen_machine *m = calloc(1, sizeof(*m));
	enum zen_status status;

	if (!m)
		return zen_fail_nomem(err);
	status = zen_sysfs_open(&m->fs, root, err);
	if (!status)
		status = zen_processor_read(&m->processor, &m->fs, err);
	if (status) {
		zen_machine_close(m);
		return status;
	}
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++)
		find_pmu(m, kind, &m->pmu[kind].fault);
	*machine = m;
	return ZEN_OK;
}

void zen_machine_close(struct zen_machine *machine)
{
	if (!machine)
		return;
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++)
		free(machine->pmu[kind].instance);
	zen_topology_free(&machine->topology);
	zen_sysfs_close(&machine->fs);
	free(machine);
}

/*
 * The driver learnt Zen 4's wider umask and its counter count together, in Linux 6.0. Before that
 * it uses four counters, whatever CPUID says.
 */
static void adjust_fabric(struct zen_pmu *pmu, const struct zen_sysfs *fs)
{
	const struct zen_field *umask = zen_format_find(&pmu->format, "umask");
	struct zen_field *event =
		&pmu->format.field[zen_format_find(&pmu->format, "event") - pmu->format.field];
	struct zen_cpuid regs;

	if (event->word == 0 && event->bits & ~DROPPED_EVENT_BITS)
		event->bits &= ~DROPPED_EVENT_BITS;
	if (umask && zen_field_max(umask) > 0xff && zen_cpuid(fs, ZEN_CPUID_PERFMON, &regs) &&
	    regs.eax & 1 && regs.ebx >> 10 & ZEN_MAX_COUNTERS)
		pmu->counters = regs.ebx >> 10 & ZEN_MAX_COUNTERS;
}

/*
 * How long the kernel lets a group run before the next has its turn. Only estimates depend on it,
 * and little, so if the file is missing we take the usual tick.
 */
static uint64_t read_turn(const struct zen_sysfs *fs, const char *name)
{
	struct zen_error ignored;
	uint32_t ms;

	if (zen_sysfs_number(fs, &ms, &ignored, ZEN_PMU_DIR "/%s/perf_event_mux_interval_ms",
			     name) ||
	    !ms)
		ms = 4;
	return (uint64_t)ms * NS_PER_MS;
}

static enum zen_status survey_pmu(struct zen_machine *machine, enum zen_kind kind,
				  struct zen_error *err)
{
	struct zen_pmu *pmu = &machine->pmu[kind];
	enum zen_status status;

	if (kind == ZEN_L3 && machine->topology.l3_fault.status)
		return zen_fail_as(err, &machine->topology.l3_fault);
	status = zen_format_read(&pmu->format, &machine->fs, pmu->first.pmu, err);
	if (status)
		return status;
	if (kind == ZEN_L3 && pmu->format.fault.status &&
	    !zen_format_find(&pmu->format, "threadmask"))
		return zen_fail_as(err, &pmu->format.fault);
	pmu->counters = kinds[kind].counters;
	pmu->slice_ns = read_turn(&machine->fs, pmu->first.pmu);
	if (kind == ZEN_DF)
		adjust_fabric(pmu, &machine->fs);
	return zen_instances_find(machine, kind, err);
}

void zen_machine_survey(struct zen_machine *machine)
{
	enum zen_status status;
	struct zen_error err;

	if (machine->surveyed)
		return;
	machine->surveyed = true;
	status = zen_topology_read(&machine->topology, &machine->fs, &err);
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++) {
		struct zen_error *fault = &machine->pmu[kind].fault;

		if (fault->status)
			continue;
		if (status)
			*fault = err;
		else
			survey_pmu(machine, kind, fault);
	}
}

size_t zen_machine_channels(const struct zen_machine *machine)
{
	const struct zen_model *model = &machine->processor.known;
	const struct zen_pmu *umc = &machine->pmu[ZEN_UMC];

	if (!model->server || !(model->generation & (ZEN_4 | ZEN_5)) || umc->fault.status ||
	    umc->hidden.status || zen_topology_splits_sockets(&machine->topology))
		return 0;
	return umc->instances;
}
