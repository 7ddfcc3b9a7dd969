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

#include "job/witness.h"

/* The statuses that POSIX gives to a shell. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL 128

struct child {
	pid_t pid;  /* 0 if there is no command */
	bool ended; /* then the next three are set */
	int status; /* as a shell would give it */
	int signal; /* that killed it, or 0 */
	struct rusage usage;

	/* May be set after child_prepare(). When it is called, the command has ended but is in
	 * /proc. */
	void (*before_reaping)(pid_t pid, void *arg);
	void *arg;

	const char *name;
	int link; /* to its process, until that becomes the command */
	sigset_t held;
	struct witness witness;
	int stop_signal; /* that we have had since the last SIGCONT, or 0 */
};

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
 * Whatever blocks between two calls delays both the signals and the end; see render/spool.h.
 */
bool child_wait_until(struct child *child, uint64_t deadline);

/* After the end, and before a wait that may be long: lets new signals act on this process again. */
void child_release_signals(const struct child *child);

/* Call it last. Returns the status to exit with, or dies of the signal that killed the command. */
int child_finish(const struct child *child);

#endif
