// SPDX-License-Identifier: BSD-3-Clause
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "timer.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "process.h"

#define PERIOD_NS 1000000
#define MAX_TIMERS 4096
#define MAX_PUT_OFF 8 /* ticks in a row */

/*
 * When two signals fall due together, the higher one's handler starts on top of the lower one's,
 * and sees no useful call path. hpcrun's own timers use SIGRTMIN+3 and +4, so ours goes above them
 * and leaves their samples alone. SIGPROF and SIGRTMIN+2 are PAPI's.
 */
#define FIRST_SIGNAL (SIGRTMIN + 6)

enum {
	FREE,
	TAKEN,
	WAITING,
	TICKING
};

struct zen_timer {
	atomic_int state;
	atomic_int thread;
	timer_t id;
	zen_tick_fn *tick;
	void *arg;
	uint64_t blocked; /* the signals that were blocked where the last tick struck */
	unsigned put_off;
};

/* Never freed, because a signal can arrive after its timer has been deleted. */
static struct zen_timer timers[MAX_TIMERS];
static int used;

static int this_thread(void)
{
	return (int)syscall(SYS_gettid);
}

static bool change(struct zen_timer *timer, int from, int to)
{
	return atomic_compare_exchange_strong(&timer->state, &from, to);
}

/*
 * Armed anew after each tick, so that the program makes progress however slow a tick is. The long
 * interval only revives a timer whose signal some wrapper of sigaction() has swallowed, as
 * ThreadSanitizer does when two fall due together; it is prime so that they drift apart.
 */
static int arm(const struct zen_timer *timer)
{
	static const struct itimerspec times = { .it_value.tv_nsec = PERIOD_NS,
						 .it_interval.tv_nsec = 97L * PERIOD_NS };

	return timer_settime(timer->id, 0, &times, NULL);
}

static uint64_t first_64(const sigset_t *set)
{
	uint64_t bits;

	memcpy(&bits, set, sizeof(bits));
	return bits;
}

/*
 * Whether to leave this tick to the next, which makes up for it. The program's handler may call
 * PAPI, so it must not run under our lock. And if more signals are blocked than last time, we have
 * probably struck in another signal's handler, which is not where the program is.
 */
static bool put_off(struct zen_timer *timer, const ucontext_t *context)
{
	uint64_t blocked = first_64(&context->uc_sigmask);

	if (zen_is_locking() || (blocked & ~timer->blocked && timer->put_off++ < MAX_PUT_OFF))
		return true;
	timer->blocked = blocked;
	timer->put_off = 0;
	return false;
}

static void on_signal(int number, siginfo_t *info, void *ucontext)
{
	unsigned index = (unsigned)info->si_value.sival_int;
	struct zen_timer *timer = &timers[index % MAX_TIMERS];
	int saved = errno, thread = this_thread();

	(void)number;
	if (info->si_code == SI_TIMER && timer->thread == thread &&
	    change(timer, WAITING, TICKING)) {
		if (!put_off(timer, ucontext))
			timer->tick(timer->arg, ucontext);
		if (timer->state == TICKING && timer->thread == thread) {
			arm(timer);
			timer->state = WAITING;
		}
	}
	errno = saved;
}

/* The handler stays for good, for the same reason as the timers. */
static enum zen_status take_signal(int *taken, struct zen_error *err)
{
	struct sigaction ours = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART };
	struct sigaction old;

	sigemptyset(&ours.sa_mask);
	for (int number = FIRST_SIGNAL; number <= SIGRTMAX; number++) {
		if (sigaction(number, NULL, &old) == 0 &&
		    (old.sa_handler == SIG_DFL || old.sa_sigaction == on_signal) &&
		    sigaction(number, &ours, NULL) == 0) {
			*taken = number;
			return ZEN_OK;
		}
	}
	return zen_fail(
		err, ZEN_ESYSTEM,
		"sampling needs a free signal from SIGRTMIN+6 up; have the program leave one");
}

static enum zen_status create(struct zen_timer **timer, struct zen_error *err)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID };
	enum zen_status status = take_signal(&event.sigev_signo, err);
	int index = 0;

	if (status)
		return status;
	while (index < MAX_TIMERS && !change(&timers[index], FREE, TAKEN))
		index++;
	if (index == MAX_TIMERS)
		return zen_fail(err, ZEN_ESYSTEM, "at most %d event sets can sample at once",
				MAX_TIMERS);
	if (used <= index)
		used = index + 1;

	event.sigev_value.sival_int = index;
	event._sigev_un._tid = this_thread();
	if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timers[index].id)) {
		timers[index].state = FREE;
		return zen_fail(err, ZEN_ESYSTEM,
				"cannot create a sampling timer (%s); see ulimit -i",
				strerror(errno));
	}
	*timer = &timers[index];
	return ZEN_OK;
}

enum zen_status zen_timer_start(struct zen_timer **timer, zen_tick_fn *tick, void *arg,
				struct zen_error *err)
{
	enum zen_status status;
	struct zen_timer *t;
	sigset_t blocked;

	zen_lock();
	status = create(&t, err);
	zen_unlock();
	if (status)
		return status;

	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	t->blocked = first_64(&blocked);
	t->put_off = 0;
	t->tick = tick;
	t->arg = arg;
	t->thread = this_thread();
	t->state = WAITING;
	*timer = t;
	if (arm(t)) {
		status = zen_fail(err, ZEN_ESYSTEM, "cannot set a sampling timer: %s",
				  strerror(errno));
		zen_timer_stop(t);
		*timer = NULL;
	}
	return status;
}

void zen_timer_stop(struct zen_timer *timer)
{
	if (timer->thread == this_thread())
		timer->state = TAKEN;
	else
		while (!change(timer, WAITING, TAKEN))
			sched_yield();
	timer_delete(timer->id);
	timer->thread = 0;
	timer->state = FREE;
}

void zen_timers_forget(void)
{
	while (used) {
		timers[--used].thread = 0;
		timers[used].state = FREE;
	}
}
