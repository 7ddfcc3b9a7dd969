// SPDX-License-Identifier: BSD-3-Clause
#include "job/child.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "util/util.h"

/* For what a command started to end too, as the far end of a pipe does. */
#define LINGER_MS 100

/* What this process was given, and must hand on although it has changed its own. */
struct inheritance {
	sigset_t mask;
	struct sigaction on_child;
	const struct rlimit *descriptors;
};

static void hold_ending_signals(struct child *child)
{
	struct sigaction on_hangup;

	sigemptyset(&child->held);
	sigaddset(&child->held, SIGINT);
	sigaddset(&child->held, SIGTERM);

	/* Linux queues a blocked signal even if it is ignored, which would defeat nohup. */
	sigaction(SIGHUP, NULL, &on_hangup);
	if (on_hangup.sa_handler != SIG_IGN)
		sigaddset(&child->held, SIGHUP);
	sigprocmask(SIG_BLOCK, &child->held, NULL);
}

/* Waits for the end of input on @link, and answers there with an errno only if the exec fails. */
static _Noreturn void become_command(char **command, const struct inheritance *given, pid_t parent,
				     int link)
{
	int error;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (recv(link, &error, sizeof(error), 0) != 0 || getppid() != parent)
		_exit(EXIT_CANNOT_RUN);
	if (given->descriptors)
		setrlimit(RLIMIT_NOFILE, given->descriptors);
	sigaction(SIGCHLD, &given->on_child, NULL);
	sigprocmask(SIG_SETMASK, &given->mask, NULL);
	execvp(command[0], command);
	error = errno;
	send(link, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(EXIT_CANNOT_RUN);
}

/* Whether we have a child in process group @group. A daemon leaves it, and so does a collector. */
static bool has_children(pid_t group)
{
	for (;;) {
		siginfo_t state = { 0 };

		if (waitid(P_PGID, (id_t)group, &state, WEXITED | WNOHANG))
			return false;
		if (!state.si_pid)
			return true;
	}
}

bool child_adopt_orphans(void)
{
	return !has_children(getpgrp()) && !prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static void fail_to_run(struct child *child, int error)
{
	pr_err("cannot run %s: %s", child->name, strerror(error));
	child->pid = 0;
	child->ended = true;
	child->status = error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

void child_prepare(struct child *child, char **command, const struct rlimit *descriptors)
{
	struct inheritance given = { .descriptors = descriptors };
	pid_t parent = getpid();
	int link[2];

	*child = (struct child){ 0 };
	if (!command) {
		hold_ending_signals(child);
		child->signals = signalfd(-1, &child->held, SFD_CLOEXEC);
		return;
	}
	child->name = command[0];
	sigfillset(&child->held);
	sigprocmask(SIG_BLOCK, &child->held, &given.mask);

	/* If our parent left SIGCHLD ignored, the kernel would throw the exit status away. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &given.on_child);
	child->signals = signalfd(-1, &child->held, SFD_CLOEXEC);
	if (child->signals < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, link)) {
		fail_to_run(child, errno);
		return;
	}
	child->link = link[0];
	child->pid = fork();
	if (!child->pid) {
		close(link[0]);
		become_command(command, &given, parent, link[1]);
	}
	if (child->pid < 0) {
		fail_to_run(child, errno);
		close(link[0]);
	}
	close(link[1]);

	/* Only now, so that whatever the probe sees has reached the command's process too. */
	if (child->pid)
		signal_probe_start(&child->probe, command);
}

bool child_start(struct child *child)
{
	int error;

	if (!child->pid)
		return !child->ended;
	child->woke_at = zen_now();
	shutdown(child->link, SHUT_WR);
	if (recv(child->link, &error, sizeof(error), MSG_WAITALL) > 0) {
		waitpid(child->pid, NULL, 0);
		signal_probe_stop(&child->probe);
		fail_to_run(child, error);
	}
	close(child->link);
	return !child->ended;
}

static void take_default_action(int number)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	signal(number, SIG_DFL);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	sigprocmask(SIG_BLOCK, &only, NULL);
}

static void pass_on(struct child *child, const siginfo_t *info)
{
	int number = info->si_signo;

	/* News of our own children, and SIGPIPE or SIGXFSZ for our own writes. */
	if ((number == SIGCHLD && info->si_code > 0) ||
	    (info->si_code == SI_USER && info->si_pid == getpid()))
		return;
	if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU)
		child->stop_signal = number;
	else if (number == SIGCONT)
		child->stop_signal = 0;

	if (signal_probe_saw(&child->probe, info) && getpgid(child->pid) == getpgrp())
		return;
	if (info->si_code == SI_QUEUE)
		sigqueue(child->pid, number, info->si_value);
	else
		kill(child->pid, number);
}

static void set_stopped(struct child *child, bool stopped, uint64_t since)
{
	if (stopped == child->stopped)
		return;
	since = MAX(since, child->changed_at);
	if (!stopped)
		child->stopped_ns += since - child->changed_at;
	child->stopped = stopped;
	child->changed_at = since;
	if (child->on_stop)
		child->on_stop(stopped, since, child->arg);
}

static void reap(struct child *child)
{
	int status = 0;

	wait4(child->pid, &status, 0, &child->usage);
	child->ended = true;
	child->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	child->status = child->signal ? EXIT_SIGNAL + child->signal : WEXITSTATUS(status);
}

static void reap_orphans(struct child *child)
{
	for (;;) {
		siginfo_t state = { 0 };

		waitid(P_ALL, 0, &state, WEXITED | WNOHANG | WNOWAIT);
		if (!state.si_pid || state.si_pid == child->pid)
			return;
		if (state.si_pid == child->probe.pid)
			signal_probe_stop(&child->probe);
		else
			waitpid(state.si_pid, NULL, 0);
	}
}

/*
 * Whether the command has been stopped since we last looked, even if it runs again. Once it has
 * ended only SIGCHLD tells, and of several just the first is kept, which may be the probe's.
 */
static bool has_been_stopped(const struct child *child, const siginfo_t *info)
{
	siginfo_t continued = { 0 };

	waitid(P_PID, (id_t)child->pid, &continued, WCONTINUED | WNOHANG);
	if (continued.si_pid || info->si_signo != SIGCHLD || info->si_code != CLD_STOPPED)
		return continued.si_pid;
	return info->si_pid == child->pid ||
	       (info->si_pid == child->probe.pid && getpgid(child->pid) == getpgrp());
}

/* @info is the signal that has come, and @awake_until the last time that we are known to have run.
 */
static void follow_state(struct child *child, const siginfo_t *info, uint64_t awake_until)
{
	siginfo_t state = { 0 };

	if (has_been_stopped(child, info))
		set_stopped(child, true, awake_until);
	waitid(P_PID, (id_t)child->pid, &state, WEXITED | WSTOPPED | WNOHANG | WNOWAIT);
	if (child->adopts)
		reap_orphans(child);
	set_stopped(child, state.si_code == CLD_STOPPED,
		    state.si_code == CLD_STOPPED ? awake_until : zen_now());
	if (state.si_code == CLD_EXITED || state.si_code == CLD_KILLED ||
	    state.si_code == CLD_DUMPED) {
		reap(child);
	} else if (state.si_code == CLD_STOPPED && child->stop_signal) {
		/* Only then: whoever stops the command alone will also wake it alone. */
		take_default_action(child->stop_signal);
		child->stop_signal = 0;
	}
}

/*
 * Waits for a signal, and returns the time at which we would have woken had we not been stopped.
 * The system call, unlike glibc's function, leaves the time not slept in its timeout, and after a
 * stop it starts again from that (ppoll(2); poll_select_finish() in Linux's fs/select.c).
 */
static uint64_t await_signal(struct child *child, uint64_t now, uint64_t deadline)
{
	struct pollfd signals = { .fd = child->signals, .events = POLLIN };
	uint64_t wait = deadline > now ? deadline - now : 0;
	struct timespec left = timespec_of(wait);

	/* Not @now, as we may have been stopped just before that. */
	uint64_t from = MAX(child->woke_at, child->changed_at);

	syscall(SYS_ppoll, &signals, 1, &left, NULL, 0);
	wait -= (uint64_t)left.tv_sec * NS_PER_S + (uint64_t)left.tv_nsec;
	child->woke_at = zen_now();
	return MIN(from + wait, child->woke_at);
}

/* The command may have begun a group of its own, as timeout does. */
static void look_for_work(struct child *child)
{
	child->adopts = false;
	for (int ms = 0; ms < LINGER_MS; ms++) {
		if (!has_children(getpgrp()) && !has_children(child->pid))
			return;
		sleep_for(NS_PER_MS);
	}
	child->left_work = true;
}

bool child_wait_until(struct child *child, uint64_t deadline)
{
	while (!child->ended) {
		uint64_t now = zen_now(), awake_until = await_signal(child, now, deadline);
		siginfo_t info;

		while (!child->ended &&
		       sigtimedwait(&child->held, &info, &(struct timespec){ 0 }) > 0) {
			if (!child->pid) {
				child->ended = true;
				break;
			}
			pass_on(child, &info);
			follow_state(child, &info, awake_until);
		}
		if (!child->ended && now >= deadline)
			return true;
	}
	signal_probe_stop(&child->probe);
	if (child->adopts && child->pid)
		look_for_work(child);
	return false;
}

void child_release_signals(const struct child *child)
{
	sigset_t released = child->held;

	sigdelset(&released, SIGPIPE);
	sigdelset(&released, SIGXFSZ);
	while (sigtimedwait(&released, NULL, &(struct timespec){ 0 }) > 0)
		;
	sigprocmask(SIG_UNBLOCK, &released, NULL);
}

/* An exit with 128 + N would not do: a shell's loop, for one, would go on after Ctrl-C. */
int child_finish(const struct child *child)
{
	if (child->signal) {
		fflush(NULL);
		prctl(PR_SET_DUMPABLE, 0); /* our core must not replace the command's */
		take_default_action(child->signal);
	}
	return child->status;
}
