/* SPDX-License-Identifier: BSD-3-Clause */
/* Why the kernel has no PMU of some kind. */
#ifndef ZEN_MACHINE_MISSING_PMU_H
#define ZEN_MACHINE_MISSING_PMU_H

#include "machine/machine.h"

/* Fills in @err with the cause and its remedy, and returns its status. */
enum zen_status zen_explain_missing_pmu(const struct zen_machine *machine, enum zen_kind kind,
					struct zen_error *err);

#endif
