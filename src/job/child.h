/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Runs a command as if this process were not there: it gets each signal once, stops and dies with
 * us, and we end as it ended. No signal but SIGKILL ends this process meanwhile, so whatever was
 * counted can still be written.
 */
#ifndef ZEN_JOB_CHILD_H
#define ZEN_JOB_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

#include "job/signal_probe.h"

/* The statuses that POSIX gives to a shell. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL 128

struct child {
	pid_t pid;  /* 0 if there is no command */
	bool ended; /* then the next four are set */
	int status; /* as a shell would give it */
	int signal; /* that killed it, or 0 */
	struct rusage usage;

	bool left_work;	     /* processes of its own still run; only with @adopts */
	uint64_t stopped_ns; /* for how long it has been stopped, as of its last continuing */

	/* These may be set between child_prepare() and child_start(). */
	bool adopts; /* what child_adopt_orphans() returned */

	/*
	 * The command has stopped, or runs again, since @since by zen_now(). If we were stopped
	 * with it by SIGSTOP, both calls come when we continue, and the first has a time in the
	 * past.
	 */
	void (*on_stop)(bool stopped, uint64_t since, void *arg);
	void *arg;

	const char *name;
	int link; /* to its process, until that becomes the command */
	sigset_t held;
	int signals; /* a signalfd for those */
	bool stopped;
	uint64_t changed_at; /* when it last stopped or continued */
	uint64_t woke_at;    /* when our last wait ended */
	struct signal_probe probe;
	int stop_signal; /* that we have had since the last SIGCONT, or 0 */
};

/*
 * Makes the orphans of a later command our children, so that we can tell whether it left work in
 * the background. Returns false if children that we already have would be taken for those.
 */
bool child_adopt_orphans(void);

/*
 * Makes the process for @command, the tail of main()'s arguments, but keeps it waiting. It has the
 * present environment, and @descriptors as its RLIMIT_NOFILE unless that is NULL.
 *
 * Call it from the main thread. It blocks that thread's signals for good; any thread that is older
 * must have blocked its own. With a NULL @command, SIGINT, SIGTERM or SIGHUP ends the run instead.
 */
void child_prepare(struct child *child, char **command, const struct rlimit *descriptors);

/* Lets it become the command. If it cannot, complains, sets the status and returns false. */
bool child_start(struct child *child);

/*
 * Passes signals on until zen_now() reaches @deadline. Returns false as soon as the run has ended.
 * Whatever blocks between two calls delays both the signals and the end; see output/spool.h.
 */
bool child_wait_until(struct child *child, uint64_t deadline);

/* After the end, and before a wait that may be long: lets new signals act on this process again. */
void child_release_signals(const struct child *child);

/* Call it last. Returns the status to exit with, or dies of the signal that killed the command. */
int child_finish(const struct child *child);

#endif
