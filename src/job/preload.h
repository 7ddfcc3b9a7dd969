/* SPDX-License-Identifier: BSD-3-Clause */
/* A rank's side of the recorder: it gets the library into the command. */
#ifndef ZEN_JOB_PRELOAD_H
#define ZEN_JOB_PRELOAD_H

#include <limits.h>
#include <sys/types.h>

#include "job/choice.h"

struct preload {
	char variable[64]; /* TABLE_VARIABLE's value; empty if there is no table */
	bool loads;	   /* the command can load the library, as far as is known */
};

/* Finds @file among the installation's libraries, or beside this program. */
bool preload_find(char path[PATH_MAX], const char *file);

/*
 * Sets this process's environment so that @program, a path or empty, loads the library @file and
 * records as @rank in the table at @address. Says in @choice if it cannot.
 */
void preload_prepare(struct preload *preload, const char *file, const char *address, int rank,
		     const char *program, struct choice *choice);

/* Lets the collector count the process @child, which has not yet become the command. */
void preload_watch(const struct preload *preload, pid_t child);

#endif
