/* SPDX-License-Identifier: BSD-3-Clause */
/* The three kinds of uncore PMU, and whether the kernel has each. */
#ifndef ZEN_MACHINE_PMU_H
#define ZEN_MACHINE_PMU_H

#include "machine/format.h"
#include "machine/processor.h"

enum zen_kind {
	ZEN_L3,
	ZEN_DF,
	ZEN_UMC,
	ZEN_KINDS,
};

#define ZEN_MAX_COUNTERS 63 /* the most that CPUID can report for a fabric */

/* For advice. Debian's kernels, and RHEL's from 9.1 on, have the driver built in. */
#define ZEN_RESTART_DRIVER "reboot, or reload amd-uncore if it is a module"

/* One set of counters: an L3 domain's, a fabric's, or a memory controller's. */
struct zen_instance {
	char pmu[16]; /* its directory in sysfs */
	enum zen_kind kind;
	uint32_t type; /* for perf_event_attr */
	int cpu;       /* the one in cpumask, on which the driver programs it */
	int socket;
	int domain;  /* its L3 domain, or its fabric, numbered through the node */
	int channel; /* a memory controller's number within its socket; else 0 */
};

struct zen_pmu {
	struct zen_error fault;	   /* why this kind cannot be used; if so, ignore the rest */
	struct zen_instance first; /* for a trial open: only pmu, kind, type and cpu are set */

	/* The rest is set by the survey. */
	struct zen_format format;
	unsigned counters;		/* in each instance */
	uint64_t slice_ns;		/* the kernel's time slice, when it multiplexes */
	struct zen_instance *instances; /* by domain, then channel, with no repeats */
	size_t nr_instances;
	int repeats;		   /* CPUs in cpumask that named a domain a second time */
	struct zen_bitmap partial; /* the sockets with a domain that cannot be counted */
	struct zen_error hidden;   /* why not, if there is one */
};

/* "amd_l3", "amd_df" or "amd_umc". */
const char *zen_kind_name(enum zen_kind kind);

/* Whether the kernel behind @fs has a PMU of any of the kinds. */
bool zen_has_uncore_pmu(const struct zen_sysfs *fs);

/* Reads the type and first CPU (or -1) of PMU @name into @instance, and its cpumask into @mask. */
enum zen_status zen_instance_read(struct zen_instance *instance, struct zen_bitmap *mask,
				  const struct zen_sysfs *fs, enum zen_kind kind, const char *name,
				  struct zen_error *err);

/* Sets @pmu's first instance; or its fault, which says why the kernel has none that will do. */
void zen_pmu_find(struct zen_pmu *pmu, enum zen_kind kind, const struct zen_sysfs *fs,
		  const struct zen_processor *processor);

/* Reads the format, number of counters and time slice of a @pmu that was found. */
enum zen_status zen_pmu_read(struct zen_pmu *pmu, const struct zen_sysfs *fs,
			     struct zen_error *err);

#endif
