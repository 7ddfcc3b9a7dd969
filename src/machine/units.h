/* SPDX-License-Identifier: BSD-3-Clause */
/* Turns a PMU's cpumask into units, checking it against the topology. */
#ifndef ZEN_UNITS_H
#define ZEN_UNITS_H

#include "machine.h"

/* Reads the name, type and first CPU of PMU @name into @unit, and all of its cpumask into @mask. */
enum zen_status zen_unit_read(struct zen_unit *unit, struct zen_bitmap *mask,
			      const struct zen_sysfs *fs, enum zen_kind kind, const char *name,
			      struct zen_error *err);

/* Fills in the units of @kind, dropping repeated domains and recording hidden ones. */
enum zen_status zen_units_find(struct zen_machine *machine, enum zen_kind kind,
			       struct zen_error *err);

#endif
