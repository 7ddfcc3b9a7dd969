// SPDX-License-Identifier: BSD-3-Clause
#include "daemon/watchdog.h"

#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

#define PERIOD_NS (2 * NS_PER_MS)

static void only_interrupt(int number)
{
	(void)number;
}

/* The timer's calls are made directly, as before glibc 2.34 they would need librt. */
bool zen_watchdog_open(int *watchdog)
{
	struct sigaction action = { .sa_handler = only_interrupt, .sa_flags = SA_RESTART };
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG };
	sigset_t ours;

	event._sigev_un._tid = (int)syscall(SYS_gettid);
	sigemptyset(&ours);
	sigaddset(&ours, SIGURG);
	pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
	return !sigaction(SIGURG, &action, NULL) &&
	       !syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, watchdog);
}

void zen_watchdog_work(int watchdog, struct zen_server *server)
{
	const struct itimerspec often = { timespec_of(PERIOD_NS), timespec_of(PERIOD_NS) };
	static const struct itimerspec never;

	syscall(SYS_timer_settime, watchdog, 0, &often, NULL);
	zen_server_work(server);
	syscall(SYS_timer_settime, watchdog, 0, &never, NULL);
}
