/* SPDX-License-Identifier: BSD-3-Clause */
/* Turns a PMU's cpumask into instances, checking it against the topology. */
#ifndef ZEN_MACHINE_INSTANCES_H
#define ZEN_MACHINE_INSTANCES_H

#include "machine/pmu.h"
#include "machine/topology.h"

/* Fills in @pmu's instances, dropping repeated domains and recording those that are missing. */
enum zen_status zen_instances_find(struct zen_pmu *pmu, const struct zen_sysfs *fs,
				   const struct zen_processor *processor,
				   const struct zen_topology *topology, struct zen_error *err);

#endif
