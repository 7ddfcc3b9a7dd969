// SPDX-License-Identifier: BSD-3-Clause
#include "job/proc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/launcher.h"
#include "machine/root.h"

#define PF_FORKNOEXEC 0x40 /* Linux's include/linux/sched.h */

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_TERMINAL = 7,
	STAT_FLAGS = 9,
	STAT_THREADS = 20,
	STAT_STARTED = 22,
	STAT_FIELDS,
};

bool proc_read(struct proc *proc, pid_t pid)
{
	unsigned long long field[STAT_FIELDS];
	char text[1024], *name, *rest;
	struct zen_error ignored;

	if (zen_sysfs_text(&zen_this_node, text, sizeof(text), &ignored, "proc/%d/stat", pid))
		return false;
	name = strchr(text, '(');
	rest = strrchr(text, ')');
	if (!name || !rest || strlen(rest) < strlen(") S"))
		return false;
	*proc = (struct proc){ .pid = pid, .state = rest[2] };
	snprintf(proc->name, sizeof(proc->name), "%.*s", (int)(rest - name - 1), name + 1);
	rest += strlen(") S");
	for (int i = STAT_STATE + 1; i < STAT_FIELDS; i++)
		field[i] = strtoull(rest, &rest, 10);
	proc->parent = (pid_t)field[STAT_PARENT];
	proc->has_terminal = field[STAT_TERMINAL];
	proc->is_fork = field[STAT_FLAGS] & PF_FORKNOEXEC;
	proc->threads = (int)field[STAT_THREADS];
	proc->started = field[STAT_STARTED];
	return true;
}

bool proc_find_ancestor(struct proc *proc, const char *name)
{
	for (pid_t pid = getppid(); proc_read(proc, pid); pid = proc->parent)
		if (strcmp(proc->name, name) == 0)
			return true;
	return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the processes are */
bool proc_find_descendant(struct proc *proc, pid_t pid, bool (*wanted)(const char *name))
{
	struct zen_error ignored;
	char children[1024];
	pid_t child;

	if (zen_sysfs_text(&zen_this_node, children, sizeof(children), &ignored,
			   "proc/%d/task/%d/children", pid, pid))
		return false;
	for (char *rest = children; (child = (pid_t)strtol(rest, &rest, 10));)
		if (proc_read(proc, child) && proc->parent == pid &&
		    (wanted(proc->name) || proc_find_descendant(proc, child, wanted)))
			return true;
	return false;
}

/* Opens a file of words that each end with a zero byte. */
static FILE *open_words(pid_t pid, const char *file)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, file);
	return fopen(path, "re");
}

/* Reads up to and including @wanted. */
static bool skip_past(FILE *words, const char *wanted)
{
	bool found = false;
	char *word = NULL;
	size_t size = 0;

	while (!found && getdelim(&word, &size, '\0', words) > 0)
		found = strcmp(word, wanted) == 0;
	free(word);
	return found;
}

static bool is_subshell(const struct proc *proc)
{
	struct proc parent;

	return proc->is_fork && proc_read(&parent, proc->parent) &&
	       strcmp(parent.name, proc->name) == 0;
}

bool proc_find_setter(struct proc *proc, const char *variable)
{
	char setting[128];

	snprintf(setting, sizeof(setting), "%s=%s", variable, zen_variable(variable));
	for (pid_t pid = getppid(); proc_read(proc, pid); pid = proc->parent) {
		FILE *environment = open_words(pid, "environ");
		bool inherited;

		if (!environment)
			return false;
		inherited = skip_past(environment, setting);
		fclose(environment);
		if (!inherited && !is_subshell(proc))
			return true;
	}
	return false;
}

char *proc_option(pid_t pid, const char *option)
{
	FILE *arguments = open_words(pid, "cmdline");
	char *value = NULL;
	size_t size = 0;

	if (!arguments)
		return NULL;
	if (skip_past(arguments, option) && getdelim(&value, &size, '\0', arguments) <= 0) {
		free(value);
		value = NULL;
	}
	fclose(arguments);
	return value;
}
