/* SPDX-License-Identifier: BSD-3-Clause */
/* The ranks that a collector serves, and whether the job is stopped, as by Ctrl-Z or a scheduler.
 */
#ifndef ZEN_JOB_ROSTER_H
#define ZEN_JOB_ROSTER_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "base/clock.h"

/* SIGSTOP leaves a rank no time to tell of it, so the collector looks this often. */
#define ROSTER_LOOK_NS (250 * NS_PER_MS)

/* A rank sends this when it has made its command's process, and when that stops or continues. */
struct rank_state {
	pid_t command;
	int stopped;
};

/* All zero is empty. */
struct roster {
	struct roster_rank {
		int fd;
		pid_t pid;
		struct rank_state state;
	} * ranks;
	size_t nr_ranks;
};

/* Whether the other end of Unix socket @fd is this user. If so, gives its @pid. */
bool roster_trusts(int fd, pid_t *pid);

void roster_add(struct roster *roster, int fd, pid_t pid);

/* Reads what the rank on @fd has sent. If it has left, takes it off and returns false. */
bool roster_hear(struct roster *roster, int fd);

/* Whether every rank's command is stopped. Call it at least every ROSTER_LOOK_NS. */
bool roster_is_stopped(const struct roster *roster);

/*
 * Whether this process was itself stopped since that call, and so could not see the job stop. Any
 * thread may ask. SIGCONT must be blocked in all of them.
 */
bool roster_missed_stop(void);

#endif
