// SPDX-License-Identifier: BSD-3-Clause
#include "machine/missing_pmu.h"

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
enum zen_status zen_explain_missing_pmu(const struct zen_machine *machine, enum zen_kind kind,
					struct zen_error *err)
{
	const struct zen_processor *processor = &machine->processor;
	const struct zen_sysfs *fs = &machine->fs;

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
