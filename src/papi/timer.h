/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A timer on the calling thread's CPU time, for sampling, since these PMUs cannot interrupt. It
 * belongs to one thread, so no other thread's exit or stop can end it.
 */
#ifndef ZEN_PAPI_TIMER_H
#define ZEN_PAPI_TIMER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

#include "base/critical.h"
#include "base/error.h"

struct zen_tick;

/* Runs in a signal handler and a critical section, on the thread that started the timer. */
typedef void zen_tick_fn(struct zen_tick *tick);

/* All zero is stopped. It must not move while it runs. */
struct zen_timer {
	struct zen_timer *next;
	unsigned serial; /* what its signals carry; 0 while it is stopped */
	unsigned epoch;
	timer_t id;
	zen_tick_fn *on_tick;
	void *arg;
	uint64_t blocked; /* the signals that were blocked where the last tick struck */
	unsigned put_off;
	atomic_bool held; /* by a tick, so a stop on another thread must wait */
};

struct zen_tick {
	struct zen_timer *timer; /* NULL while the tick is paused, or once the timer has stopped */
	void *ucontext;
	unsigned serial;
	struct zen_critical saved;
};

/*
 * Has @on_tick called after each millisecond of this thread's CPU time, rounded up to the kernel's
 * tick. Call this and the next in a critical section, outside which the thread has @blocked.
 */
enum zen_status zen_timer_start(struct zen_timer *timer, zen_tick_fn *on_tick, void *arg,
				const sigset_t *blocked, struct zen_error *err);

/* No tick uses it after this. Any thread may call it. Returns whether it ran in this process. */
bool zen_timer_stop(struct zen_timer *timer);

/*
 * A tick pauses around the program's own code, which may stop the timer, free it, or never return.
 * Resuming returns false if it has stopped.
 */
void zen_tick_pause(struct zen_tick *tick);
bool zen_tick_resume(struct zen_tick *tick);

/* Ends every timer, and gives back the signal. */
void zen_timers_close(void);

#endif
