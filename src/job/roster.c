// SPDX-License-Identifier: BSD-3-Clause
#include "job/roster.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "job/proc.h"
#include "util/util.h"

static _Atomic uint64_t looked_at;

bool roster_trusts(int fd, pid_t *pid)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) || peer.uid != geteuid())
		return false;
	*pid = peer.pid;
	return true;
}

void roster_add(struct roster *roster, int fd, pid_t pid)
{
	roster->ranks =
		or_die(reallocarray(roster->ranks, roster->nr_ranks + 1, sizeof(*roster->ranks)));
	roster->ranks[roster->nr_ranks++] = (struct roster_rank){ .fd = fd, .pid = pid };
}

bool roster_hear(struct roster *roster, int fd)
{
	struct roster_rank *rank = roster->ranks;
	ssize_t length;

	while (rank->fd != fd)
		rank++;
	do
		length = recv(fd, &rank->state, sizeof(rank->state), MSG_DONTWAIT);
	while (length > 0);
	if (length < 0 && errno == EAGAIN)
		return true;
	*rank = roster->ranks[--roster->nr_ranks];
	return false;
}

/* In another PID namespace, a rank's number for its command is not ours. */
static bool is_stopped(const struct roster_rank *rank)
{
	struct proc command;

	return rank->state.stopped || (proc_read(&command, rank->state.command) &&
				       command.parent == rank->pid && command.state == 'T');
}

static sigset_t only_continue(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCONT);
	return set;
}

bool roster_is_stopped(const struct roster *roster)
{
	sigset_t set = only_continue();

	looked_at = zen_now();
	sigtimedwait(&set, NULL, &(struct timespec){ 0 });
	for (size_t i = 0; i < roster->nr_ranks; i++)
		if (!is_stopped(&roster->ranks[i]))
			return false;
	return roster->nr_ranks;
}

/* Neither sign is enough: a file server can hold us up, and Slurm sends SIGCONT before SIGTERM. */
bool roster_missed_stop(void)
{
	uint64_t last = looked_at;
	sigset_t pending;

	return last && zen_now() - last > 2 * ROSTER_LOOK_NS && !sigpending(&pending) &&
	       sigismember(&pending, SIGCONT);
}
