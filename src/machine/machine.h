/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What a node has: its processor, its topology and its three kinds of PMU.
 *
 * Discovery has two steps, since every PAPI program pays for the first: zen_machine_open() reads a
 * few files to learn which kinds are there, and zen_machine_survey() reads the rest. After that the
 * machine does not change, and any thread may read it.
 */
#ifndef ZEN_MACHINE_MACHINE_H
#define ZEN_MACHINE_MACHINE_H

#include "machine/format.h"
#include "machine/processor.h"
#include "machine/topology.h"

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
	unsigned counters;	       /* in each instance */
	uint64_t slice_ns;	       /* how long a group runs before the kernel rotates */
	struct zen_instance *instance; /* by domain, then channel, with no repeats */
	size_t instances;
	int repeats;		   /* CPUs in cpumask that named a domain a second time */
	struct zen_bitmap partial; /* the sockets in which the kernel hides a domain */
	struct zen_error hidden;   /* what it hides, if anything */
};

struct zen_machine {
	struct zen_sysfs fs;
	struct zen_processor processor;
	struct zen_pmu pmu[ZEN_KINDS];
	struct zen_topology topology; /* set by the survey; empty if it cannot be read */
	bool surveyed;
};

/* "amd_l3", "amd_df" or "amd_umc". */
const char *zen_kind_name(enum zen_kind kind);

/* Whether the kernel behind @fs has a PMU of any of the kinds. */
bool zen_has_uncore_pmu(const struct zen_sysfs *fs);

/*
 * Opens the machine under @root, as for zen_sysfs_open(). A PMU that is missing or unusable is no
 * failure: its fault says why, and what to do.
 */
enum zen_status zen_machine_open(struct zen_machine **machine, const char *root,
				 struct zen_error *err);
void zen_machine_close(struct zen_machine *machine);

/* Completes discovery, once. What goes wrong becomes the fault of the PMUs that it affects. */
void zen_machine_survey(struct zen_machine *machine);

/*
 * The node's populated DRAM channels, or 0 if that is not known. The fabric does not tell, and a
 * controller is known to be a channel only on a Zen 4 or 5 server with one NUMA node a socket.
 */
size_t zen_machine_channels(const struct zen_machine *machine);

/* Finds the domain of @kind that holds online CPU @cpu. Fails if it is hidden or cannot be told. */
enum zen_status zen_machine_domain(const struct zen_machine *machine, enum zen_kind kind, int cpu,
				   int *domain, struct zen_error *err);

#endif
