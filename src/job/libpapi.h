/* SPDX-License-Identifier: BSD-3-Clause */
/* Whether a program uses a libpapi that has our components. */
#ifndef ZEN_JOB_LIBPAPI_H
#define ZEN_JOB_LIBPAPI_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* All zero is nothing seen. */
struct libpapi {
	char path[PATH_MAX]; /* empty until one is seen */
	bool foreign;
};

/* Looks at what process @pid and its children have loaded. Returns whether one has been seen. */
bool libpapi_look(struct libpapi *libpapi, pid_t pid);

/*
 * For a program that was linked statically, or ended unseen: takes it for foreign if it left
 * PAPI_hl's output in @directory, with none of our events.
 */
void libpapi_judge_output(struct libpapi *libpapi, const char *directory);

#endif
