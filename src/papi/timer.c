// SPDX-License-Identifier: BSD-3-Clause
#include "papi/timer.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "counting/process.h"

#define PERIOD_NS 1000000
#define MAX_PUT_OFF 8 /* ticks in a row */

/*
 * When two signals fall due together, the higher one's handler starts on top of the lower one's,
 * and sees no useful call path. hpcrun's own timers use SIGRTMIN+3 and +4, so ours goes above them
 * and leaves their samples alone. SIGPROF and SIGRTMIN+2 are PAPI's.
 */
#define FIRST_SIGNAL (SIGRTMIN + 6)

/*
 * A signal can arrive after its timer has been freed, so it carries a number to look up here. The
 * lock is not the process's, whose holder may be waiting for a malloc() that the tick interrupted.
 */
static struct {
	pthread_mutex_t lock;
	atomic_bool used;
	unsigned epoch, serials;
	struct zen_timer *bucket[61];
} timers;

static struct zen_timer **link_to(unsigned serial)
{
	struct zen_timer **link = &timers.bucket[serial % ZEN_COUNT(timers.bucket)];

	while (*link && (*link)->serial != serial)
		link = &(*link)->next;
	return link;
}

bool zen_tick_resume(struct zen_tick *tick)
{
	zen_critical_enter(&tick->saved);
	if (timers.epoch == zen_process_epoch()) {
		pthread_mutex_lock(&timers.lock);
		tick->timer = *link_to(tick->serial);
		if (tick->timer)
			tick->timer->held = true;
		pthread_mutex_unlock(&timers.lock);
	}
	if (!tick->timer)
		zen_critical_leave(&tick->saved);
	return tick->timer;
}

void zen_tick_pause(struct zen_tick *tick)
{
	tick->timer->held = false;
	tick->timer = NULL;
	zen_critical_leave(&tick->saved);
}

/*
 * Armed anew after each tick, so that the program makes progress however slow a tick is. The long
 * interval revives a timer whose tick never ended, because the program's handler jumped out, or
 * whose signal some wrapper of sigaction() has swallowed, as ThreadSanitizer does when two fall due
 * together; it is prime so that they drift apart.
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
 * Whether to leave this tick to the next, which makes up for it. If more signals are blocked than
 * last time, we have probably struck in another signal's handler, which is not where the program
 * is.
 */
static bool put_off(struct zen_timer *timer, const ucontext_t *context)
{
	uint64_t blocked = first_64(&context->uc_sigmask);

	if (blocked & ~timer->blocked && timer->put_off++ < MAX_PUT_OFF)
		return true;
	timer->blocked = blocked;
	timer->put_off = 0;
	return false;
}

static void on_signal(int number, siginfo_t *info, void *ucontext)
{
	struct zen_tick tick = { .serial = (unsigned)info->si_value.sival_int,
				 .ucontext = ucontext };
	int saved = errno;

	(void)number;
	if (info->si_code == SI_TIMER && zen_tick_resume(&tick) && !put_off(tick.timer, ucontext))
		tick.timer->on_tick(&tick);
	if (tick.timer) {
		arm(tick.timer);
		zen_tick_pause(&tick);
	}
	errno = saved;
}

/* Returns the signal, or 0. */
static int take_signal(void)
{
	struct sigaction ours = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART };
	struct sigaction old;

	sigemptyset(&ours.sa_mask);
	for (int number = FIRST_SIGNAL; number <= SIGRTMAX; number++)
		if (sigaction(number, NULL, &old) == 0 &&
		    (old.sa_handler == SIG_DFL || old.sa_sigaction == on_signal) &&
		    sigaction(number, &ours, NULL) == 0)
			return number;
	return 0;
}

/* A forked child inherits no timers, and may find the lock held by a thread that it lacks. */
static void prepare(struct sigevent *event)
{
	zen_process_lock();
	if (!timers.used || timers.epoch != zen_process_epoch()) {
		pthread_mutex_init(&timers.lock, NULL);
		memset(timers.bucket, 0, sizeof(timers.bucket));
		timers.epoch = zen_process_epoch();
		timers.used = true;
	}
	timers.serials += timers.serials == UINT32_MAX ? 2 : 1;
	event->sigev_value.sival_int = (int)timers.serials;
	event->sigev_signo = take_signal();
	zen_process_unlock();
}

enum zen_status zen_timer_start(struct zen_timer *timer, zen_tick_fn *on_tick, void *arg,
				const sigset_t *blocked, struct zen_error *err)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID };
	timer_t id;

	prepare(&event);
	if (!event.sigev_signo)
		return zen_fail(
			err, ZEN_ESYSTEM,
			"sampling needs a free signal from SIGRTMIN+6 up; have the program leave one");
	event._sigev_un._tid = (int)syscall(SYS_gettid);
	if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &id))
		return zen_fail(err, ZEN_ESYSTEM,
				"cannot create a sampling timer (%s); see ulimit -i",
				strerror(errno));

	*timer = (struct zen_timer){ .serial = (unsigned)event.sigev_value.sival_int,
				     .epoch = zen_process_epoch(),
				     .id = id,
				     .on_tick = on_tick,
				     .arg = arg,
				     .blocked = first_64(blocked) };
	pthread_mutex_lock(&timers.lock);
	*link_to(timer->serial) = timer;
	pthread_mutex_unlock(&timers.lock);
	if (arm(timer) == 0)
		return ZEN_OK;
	zen_error_set(err, ZEN_ESYSTEM, "cannot set a sampling timer: %s", strerror(errno));
	zen_timer_stop(timer);
	return ZEN_ESYSTEM;
}

bool zen_timer_stop(struct zen_timer *timer)
{
	bool ran = timer->serial && timer->epoch == zen_process_epoch();

	if (ran) {
		struct zen_timer **link;

		pthread_mutex_lock(&timers.lock);
		link = link_to(timer->serial);
		ran = *link == timer;
		if (ran)
			*link = timer->next;
		pthread_mutex_unlock(&timers.lock);
		while (timer->held)
			sched_yield();
	}
	if (ran)
		timer_delete(timer->id);
	timer->serial = 0;
	return ran;
}

/* A destructor too, for a program that calls dlclose() with no PAPI_shutdown(). */
__attribute__((destructor)) void zen_timers_close(void)
{
	struct zen_critical saved;
	struct sigaction old;

	if (!timers.used)
		return;
	zen_critical_enter(&saved);
	if (timers.epoch == zen_process_epoch()) {
		pthread_mutex_lock(&timers.lock);
		for (size_t i = 0; i < ZEN_COUNT(timers.bucket); i++)
			for (; timers.bucket[i]; timers.bucket[i] = timers.bucket[i]->next)
				timer_delete(timers.bucket[i]->id);
		pthread_mutex_unlock(&timers.lock);
	}

	/* Ignoring a signal discards any that is pending, which would otherwise kill the process.
	 */
	for (int number = FIRST_SIGNAL; number <= SIGRTMAX; number++) {
		if (sigaction(number, NULL, &old) == 0 && old.sa_sigaction == on_signal) {
			signal(number, SIG_IGN);
			signal(number, SIG_DFL);
		}
	}
	zen_critical_leave(&saved);
}
