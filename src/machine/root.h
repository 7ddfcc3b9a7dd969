/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Whether a machine that was read from PAPI_AMD_UNCORE_ROOT may be counted on. The kernel opens any
 * encoding under any PMU's type number, so another node's files give wrong counts and no error.
 */
#ifndef ZEN_MACHINE_ROOT_H
#define ZEN_MACHINE_ROOT_H

#include "machine/machine.h"

/* The files of the node that we run on. */
extern const struct zen_sysfs zen_this_node;

/* Whether all of @machine's PMUs have the type of the kernel's software PMU, and so count time. */
bool zen_is_stand_in(const struct zen_machine *machine);

/*
 * Fails if @live, the node that would count, contradicts @machine's root. A stand-in passes.
 * Costs nothing if @machine has no root.
 */
enum zen_status zen_root_check(const struct zen_machine *machine, const struct zen_sysfs *live,
			       struct zen_error *err);

/* zen_machine_open() for the variable's root, if any, which must pass that check on this node. */
enum zen_status zen_machine_open_to_count(struct zen_machine **machine, struct zen_error *err);

#endif
