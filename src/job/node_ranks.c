// SPDX-License-Identifier: BSD-3-Clause
#include "job/node_ranks.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "job/proc.h"
#include "util/util.h"

#define LATE_NS (250 * NS_PER_MS)

static _Atomic uint64_t late_at = UINT64_MAX;

bool peer_is_this_user(int fd, pid_t *pid)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) || peer.uid != geteuid())
		return false;
	*pid = peer.pid;
	return true;
}

void node_ranks_add(struct node_ranks *node, int fd, pid_t pid)
{
	node->ranks = or_die(reallocarray(node->ranks, node->nr_ranks + 1, sizeof(*node->ranks)));
	node->ranks[node->nr_ranks++] = (struct node_rank){ .fd = fd, .pid = pid };
}

bool node_ranks_receive(struct node_ranks *node, int fd)
{
	struct node_rank *rank = node->ranks;
	ssize_t length;

	while (rank->fd != fd)
		rank++;
	do
		length = recv(fd, &rank->state, sizeof(rank->state), MSG_DONTWAIT);
	while (length > 0);
	if (length < 0 && errno == EAGAIN)
		return true;
	*rank = node->ranks[--node->nr_ranks];
	return false;
}

/* In another PID namespace, a rank's number for its command is not ours. */
static bool is_stopped(const struct node_rank *rank)
{
	struct proc command;

	return rank->state.stopped || (proc_read(&command, rank->state.command) &&
				       command.parent == rank->pid && command.state == 'T');
}

bool node_ranks_are_stopped(const struct node_ranks *node)
{
	for (size_t i = 0; i < node->nr_ranks; i++)
		if (!is_stopped(&node->ranks[i]))
			return false;
	return node->nr_ranks;
}

void node_ranks_look_by(uint64_t deadline)
{
	sigset_t only;

	late_at = deadline + LATE_NS;
	sigemptyset(&only);
	sigaddset(&only, SIGCONT);
	sigtimedwait(&only, NULL, &(struct timespec){ 0 });
}

/* Neither sign is enough: a file server can hold us up, and Slurm sends SIGCONT before SIGTERM. */
bool node_ranks_missed_stop(void)
{
	sigset_t pending;

	return zen_now() > late_at && !sigpending(&pending) && sigismember(&pending, SIGCONT);
}
