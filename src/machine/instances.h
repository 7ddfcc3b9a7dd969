/* SPDX-License-Identifier: BSD-3-Clause */
/* Turns a PMU's cpumask into instances, checking it against the topology. */
#ifndef ZEN_MACHINE_INSTANCES_H
#define ZEN_MACHINE_INSTANCES_H

#include "machine/machine.h"

/* Reads the name, type and first CPU of PMU @name into @instance, and all of its cpumask into
 * @mask. */
enum zen_status zen_instance_read(struct zen_instance *instance, struct zen_bitmap *mask,
				  const struct zen_sysfs *fs, enum zen_kind kind, const char *name,
				  struct zen_error *err);

/* Fills in the instances of @kind, dropping repeated domains and recording hidden ones. */
enum zen_status zen_instances_find(struct zen_machine *machine, enum zen_kind kind,
				   struct zen_error *err);

#endif
