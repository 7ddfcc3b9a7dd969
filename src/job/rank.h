/* SPDX-License-Identifier: BSD-3-Clause */
/* One rank of a run: its command, from the variables that it gets to the record of its end. */
#ifndef ZEN_JOB_RANK_H
#define ZEN_JOB_RANK_H

#include "job/choice.h"

/*
 * Runs and records @command, the tail of main()'s arguments, in the directory @name, as for
 * directory_join(). Ends as child_finish() does. @machine has had no counter opened.
 */
int rank_run(char **command, const char *name, const struct run_options *opts,
	     const struct zen_machine *machine);

#endif
