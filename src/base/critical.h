/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A section of code that the program around us cannot cut short. Signals and cancellation wait for
 * its end, so no handler finds our state half changed, or jumps out with our lock held. These nest.
 */
#ifndef ZEN_BASE_CRITICAL_H
#define ZEN_BASE_CRITICAL_H

#include <pthread.h>
#include <signal.h>
#include <stdint.h>

struct zen_critical {
	sigset_t signals;
	int cancel_state;
};

#define ZEN_SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

static inline void zen_critical_enter(struct zen_critical *saved)
{
	/* A fault whose signal is blocked kills the process, even if it has a handler. */
	static const union {
		uint64_t bits;
		sigset_t set;
	} all_but_faults = { ~(ZEN_SIGNAL_BIT(SIGSEGV) | ZEN_SIGNAL_BIT(SIGBUS) |
			       ZEN_SIGNAL_BIT(SIGFPE) | ZEN_SIGNAL_BIT(SIGILL) |
			       ZEN_SIGNAL_BIT(SIGTRAP) | ZEN_SIGNAL_BIT(SIGSYS)) };

	pthread_sigmask(SIG_BLOCK, &all_but_faults.set, &saved->signals);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved->cancel_state);
}

/* The handlers of signals that have waited run in here, and need not return. */
static inline void zen_critical_leave(const struct zen_critical *saved)
{
	int ignored;

	pthread_setcancelstate(saved->cancel_state, &ignored);
	pthread_sigmask(SIG_SETMASK, &saved->signals, NULL);
}

#endif
