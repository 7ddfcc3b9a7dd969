/* SPDX-License-Identifier: BSD-3-Clause */
/* What /proc says of another process. */
#ifndef ZEN_JOB_PROC_H
#define ZEN_JOB_PROC_H

#include <stdbool.h>
#include <sys/types.h>

struct proc {
	pid_t pid, parent;
	char name[16];
	char state; /* as ps shows it */
	bool has_terminal;
	bool is_fork; /* it has run no program of its own, like a subshell */
	int threads;
	unsigned long long started; /* with @pid, tells it from every other since the boot */
};

/* False if there is no such process, or it is hidden from us. */
bool proc_read(struct proc *proc, pid_t pid);

/* Finds the nearest ancestor of this process that is called @name. */
bool proc_find_ancestor(struct proc *proc, const char *name);

/* Finds a descendant of @pid whose name is @wanted. It follows only what first threads have forked.
 */
bool proc_find_descendant(struct proc *proc, pid_t pid, bool (*wanted)(const char *name));

/*
 * Finds the nearest ancestor that did not start with our value of @variable, and so set it. False
 * if one on the way is hidden.
 */
bool proc_find_setter(struct proc *proc, const char *variable);

/* The argument after @option on @pid's command line, for the caller to free; or NULL. */
char *proc_option(pid_t pid, const char *option);

#endif
