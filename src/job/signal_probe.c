// SPDX-License-Identifier: BSD-3-Clause
#include "job/signal_probe.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

#define NAME "signal-probe"
#define GRACE_NS (10 * NS_PER_MS) /* for a sender that goes through a job's processes in turn */
#define PATIENCE_MS 2000

/*
 * Whoever signals the tool by name, as pkill does, must miss the probe, or the command would
 * never hear of it. So its name goes, and its arguments up to the command's.
 */
static void change_name(char **command)
{
	size_t length = (size_t)(command[0] - program_invocation_name);

	memset(program_invocation_name, 0, length);
	snprintf(program_invocation_name, length, "%s", NAME);
	prctl(PR_SET_NAME, NAME);
	prctl(PR_SET_DUMPABLE, 0); /* pidof also goes by /proc/PID/exe */
}

static bool has_pending(const siginfo_t *asked)
{
	struct timespec grace = timespec_of(GRACE_NS);
	siginfo_t had;
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, asked->si_signo);
	while (sigtimedwait(&only, &had, &grace) > 0)
		if (had.si_code == asked->si_code && had.si_pid == asked->si_pid)
			return true;
	return false;
}

static _Noreturn void answer(int link)
{
	siginfo_t asked;

	while (recv(link, &asked, sizeof(asked), 0) > 0) {
		bool saw = has_pending(&asked);

		send(link, &saw, sizeof(saw), MSG_NOSIGNAL);
	}
	_exit(0);
}

void signal_probe_start(struct signal_probe *probe, char **command)
{
	int link[2];
	pid_t pid;

	*probe = (struct signal_probe){ 0 };
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, link))
		return;
	pid = fork();
	if (!pid) {
		close(link[0]);
		change_name(command);
		answer(link[1]);
	}
	close(link[1]);
	if (pid > 0)
		*probe = (struct signal_probe){ pid, link[0] };
	else
		close(link[0]);
}

void signal_probe_stop(struct signal_probe *probe)
{
	if (!probe->pid)
		return;
	kill(probe->pid, SIGKILL);
	waitpid(probe->pid, NULL, 0);
	close(probe->link);
	*probe = (struct signal_probe){ 0 };
}

bool signal_probe_saw(struct signal_probe *probe, const siginfo_t *info)
{
	struct pollfd reply = { .fd = probe->link, .events = POLLIN };
	bool saw;

	if (!probe->pid)
		return false;
	if (send(probe->link, info, sizeof(*info), MSG_NOSIGNAL) > 0 &&
	    poll(&reply, 1, PATIENCE_MS) > 0 && recv(probe->link, &saw, sizeof(saw), 0) > 0)
		return saw;

	/* A late reply would be taken for the answer to the next question. */
	signal_probe_stop(probe);
	return false;
}
