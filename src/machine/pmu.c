// SPDX-License-Identifier: BSD-3-Clause
#include "machine/pmu.h"

#include "base/clock.h"
#include "base/text.h"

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

enum zen_status zen_instance_read(struct zen_instance *instance, struct zen_bitmap *mask,
				  const struct zen_sysfs *fs, enum zen_kind kind, const char *name,
				  struct zen_error *err)
{
	enum zen_status status;

	*instance = (struct zen_instance){ .kind = kind };
	zen_append(instance->pmu, sizeof(instance->pmu), "%s", name);
	status = zen_sysfs_number(fs, &instance->type, err, ZEN_PMU_DIR "/%s/type", name);
	if (!status)
		status = zen_sysfs_bitmap(fs, mask, err, ZEN_PMU_DIR "/%s/cpumask", name);
	if (!status)
		instance->cpu = zen_bitmap_next(mask, -1);
	return status;
}

static bool has_pmu(const struct zen_sysfs *fs, const char *name)
{
	return zen_sysfs_exists(fs, ZEN_PMU_DIR "/%s", name);
}

static bool advertises_counters(const struct zen_sysfs *fs)
{
	return zen_processor_has_flag(fs, "perfctr_nb") ||
	       zen_processor_has_flag(fs, "perfctr_llc");
}

/* PAPI 6.0 shows only 127 characters, so each message puts its cause and remedy first. */
static enum zen_status explain_missing(enum zen_kind kind, const struct zen_sysfs *fs,
				       const struct zen_processor *processor, struct zen_error *err)
{
	if (!processor->amd)
		return zen_fail(err, ZEN_EABSENT,
				"not an AMD processor; use the perf_event_uncore component on %s",
				*processor->name ? processor->name : "this one");
	if (processor->family < 0x17)
		return zen_fail(err, ZEN_EABSENT,
				"this AMD processor (family %xh) is older than Zen; use the "
				"perf_event_uncore component",
				processor->family);
	if (!zen_sysfs_exists(fs, ZEN_PMU_DIR))
		return zen_fail(err, ZEN_EABSENT,
				"/" ZEN_PMU_DIR " is missing; mount sysfs (in a container, bind "
				"the host's /sys), on a kernel with perf events");

	/* Linux 5.4 takes family 19h for a family before Zen, and sets none of the L3's masks. */
	if (has_pmu(fs, "amd_nb") || has_pmu(fs, "amd_l2"))
		return zen_fail(err, ZEN_EABSENT,
				"this kernel is too old for the processor: its amd_nb and amd_l2 "
				"PMUs miscount; use Linux 5.10 or later, or RHEL 8.4 or later");

	if (zen_has_uncore_pmu(fs))
		return zen_fail(
			err, ZEN_EABSENT, "the amd-uncore driver made no %s PMU; %s",
			zen_kind_name(kind),
			kind == ZEN_UMC
				? "that takes Zen 4 and Linux 6.7, RHEL 8.10 or RHEL 9.4, or later ones"
				: "see the kernel's log, or try a newer kernel");

	if (!advertises_counters(fs) && zen_processor_has_flag(fs, "hypervisor"))
		return zen_fail(
			err, ZEN_EABSENT,
			"this is a virtual machine, and its hypervisor hides the uncore counters; "
			"run on the host or on a bare-metal instance (loading the amd-uncore "
			"module helps only where a hypervisor passes them on)");

	return zen_fail(
		err, ZEN_EABSENT,
		"the kernel module amd-uncore is not loaded; run: sudo modprobe amd-uncore "
		"(and name it in /etc/modules-load.d/ to load it at boot). Ubuntu has it in "
		"the package linux-modules-extra-$(uname -r). If that changes nothing, the "
		"driver is built in and found no counters; see the kernel's log");
}

void zen_pmu_find(struct zen_pmu *pmu, enum zen_kind kind, const struct zen_sysfs *fs,
		  const struct zen_processor *processor)
{
	const char *name = kinds[kind].first_pmu;
	struct zen_bitmap mask;

	if (zen_instance_read(&pmu->first, &mask, fs, kind, name, &pmu->fault)) {
		if (!has_pmu(fs, name))
			explain_missing(kind, fs, processor, &pmu->fault);
	} else if (pmu->first.cpu < 0) {
		zen_error_set(&pmu->fault, ZEN_EMACHINE, "/" ZEN_PMU_DIR "/%s/cpumask lists no CPU",
			      name);
	} else if (kind == ZEN_L3 &&
		   !zen_sysfs_exists(fs, ZEN_PMU_DIR "/amd_l3/format/threadmask")) {
		zen_error_set(&pmu->fault, ZEN_EABSENT,
			      "this kernel's amd_l3 has no threadmask field, so an event would "
			      "count one thread; use Linux 5.10 or later, or RHEL 8.4 or later");
	}
}

/*
 * The driver learnt Zen 4's wider umask and its counter count together, in Linux 6.0. Before that
 * it uses four counters, whatever CPUID says.
 */
static void adjust_fabric(struct zen_pmu *pmu, const struct zen_sysfs *fs)
{
	const struct zen_field *umask = zen_format_find(&pmu->format, "umask");
	struct zen_field *event =
		&pmu->format.fields[zen_format_find(&pmu->format, "event") - pmu->format.fields];
	struct zen_cpuid regs;

	if (event->word == 0 && event->bits & ~DROPPED_EVENT_BITS)
		event->bits &= ~DROPPED_EVENT_BITS;
	if (umask && zen_field_max(umask) > 0xff && zen_cpuid(fs, ZEN_CPUID_PERFMON, &regs) &&
	    regs.eax & 1 && regs.ebx >> 10 & ZEN_MAX_COUNTERS)
		pmu->counters = regs.ebx >> 10 & ZEN_MAX_COUNTERS;
}

/*
 * How long the kernel lets a group run when it multiplexes. Only estimates depend on it,
 * and little, so if the file is missing we take the usual tick.
 */
static uint64_t read_slice(const struct zen_sysfs *fs, const char *name)
{
	struct zen_error ignored;
	uint32_t ms;

	if (zen_sysfs_number(fs, &ms, &ignored, ZEN_PMU_DIR "/%s/perf_event_mux_interval_ms",
			     name) ||
	    !ms)
		ms = 4;
	return (uint64_t)ms * NS_PER_MS;
}

enum zen_status zen_pmu_read(struct zen_pmu *pmu, const struct zen_sysfs *fs, struct zen_error *err)
{
	enum zen_status status = zen_format_read(&pmu->format, fs, pmu->first.pmu, err);
	enum zen_kind kind = pmu->first.kind;

	if (status)
		return status;
	if (kind == ZEN_L3 && pmu->format.fault.status &&
	    !zen_format_find(&pmu->format, "threadmask"))
		return zen_fail_as(err, &pmu->format.fault);
	pmu->counters = kinds[kind].counters;
	pmu->slice_ns = read_slice(fs, pmu->first.pmu);
	if (kind == ZEN_DF)
		adjust_fabric(pmu, fs);
	return ZEN_OK;
}
