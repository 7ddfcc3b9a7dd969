// SPDX-License-Identifier: BSD-3-Clause
#include "job/roster.h"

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

bool roster_is_stopped(const struct roster *roster)
{
	for (size_t i = 0; i < roster->nr_ranks; i++)
		if (!is_stopped(&roster->ranks[i]))
			return false;
	return roster->nr_ranks;
}

void roster_look_by(uint64_t deadline)
{
	sigset_t only;

	late_at = deadline + LATE_NS;
	sigemptyset(&only);
	sigaddset(&only, SIGCONT);
	sigtimedwait(&only, NULL, &(struct timespec){ 0 });
}

/* Neither sign is enough: a file server can hold us up, and Slurm sends SIGCONT before SIGTERM. */
bool roster_missed_stop(void)
{
	sigset_t pending;

	return zen_now() > late_at && !sigpending(&pending) && sigismember(&pending, SIGCONT);
}
