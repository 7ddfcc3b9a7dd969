/* SPDX-License-Identifier: BSD-3-Clause */
/* The ranks that a collector serves, and whether the job is stopped, as by Ctrl-Z or a scheduler.
 */
#ifndef ZEN_JOB_NODE_RANKS_H
#define ZEN_JOB_NODE_RANKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* A rank sends this when it has made its command's process, and when that stops or continues. */
struct rank_state {
	pid_t command;
	int stopped;
};

/* All zero is empty. */
struct node_ranks {
	struct node_rank {
		int fd;
		pid_t pid;
		struct rank_state state;
	} * ranks;
	size_t nr_ranks;
};

/* Whether the other end of Unix socket @fd is this user. If so, gives its @pid. */
bool peer_is_this_user(int fd, pid_t *pid);

void node_ranks_add(struct node_ranks *node, int fd, pid_t pid);

/* Reads what the rank on @fd has sent. If it has left, takes it off and returns false. */
bool node_ranks_receive(struct node_ranks *node, int fd);

/* Whether every rank's command is stopped. SIGSTOP leaves a rank no time to tell of it. */
bool node_ranks_are_stopped(const struct node_ranks *node);

/* Promises to ask that again by @deadline, by zen_now(). */
void node_ranks_look_by(uint64_t deadline);

/*
 * Whether this process has itself been stopped past that time, and so could not see the job stop.
 * Any thread may ask. SIGCONT must be blocked in all of them.
 */
bool node_ranks_missed_stop(void);

#endif
