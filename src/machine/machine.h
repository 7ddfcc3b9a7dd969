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

#include "machine/pmu.h"
#include "machine/topology.h"

struct zen_machine {
	struct zen_sysfs fs;
	struct zen_processor processor;
	struct zen_pmu pmu[ZEN_KINDS];
	struct zen_topology topology; /* set by the survey; empty if it cannot be read */
	bool surveyed;
};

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
