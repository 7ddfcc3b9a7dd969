/* SPDX-License-Identifier: BSD-3-Clause */
/* The groups mem and l3, and the user's own choice of our events. */
#ifndef ZEN_JOB_UNCORE_H
#define ZEN_JOB_UNCORE_H

#include "job/choice.h"

/*
 * Fails if no machine could count @name for run, as when it is mistyped. It opens no counter, so
 * @machine need not have had its access checked.
 */
enum zen_status uncore_check_name(const char *name, const struct zen_machine *machine,
				  struct zen_error *err);

/*
 * Adds to @choice those of @opts that start here. Returns whether a server passed us the counters
 * of them all.
 */
bool uncore_choose(struct choice *choice, const struct run_options *opts,
		   const struct zen_machine *machine, bool one_rank);

#endif
