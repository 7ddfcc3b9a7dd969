// SPDX-License-Identifier: BSD-3-Clause
/* Stands in for libc's functions after which a trap could kill the program, and stops first. */
#include <netdb.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "recorder/recorder.h"
#include "recorder/functions/libc.h"
#include "recorder/functions/raw.h"
#include "recorder/functions/traps.h"

#define MAX_ARGUMENTS 6

static const char sandboxed[] = "it limits its own system calls with seccomp";

/* glibc runs the function in a thread that has every signal blocked. */
EXPORT int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer)
{
	if (event && event->sigev_notify == SIGEV_THREAD)
		traps_stop("it has a SIGEV_THREAD timer, whose thread blocks every signal");
	return LIBC(timer_create)(clock, event, timer);
}

/* Its threads block every signal too, and load the name service's libraries. */
EXPORT int getaddrinfo_a(int mode, struct gaicb *list[], int count, struct sigevent *event)
{
	traps_stop("it calls getaddrinfo_a(), whose threads block every signal");
	return LIBC(getaddrinfo_a)(mode, list, count, event);
}

EXPORT int prctl(int option, ...)
{
	unsigned long a[4];
	va_list args;

	va_start(args, option);
	for (int i = 0; i < 4; i++)
		a[i] = va_arg(args, unsigned long);
	va_end(args);
	if (option == PR_SET_SECCOMP)
		traps_stop(sandboxed);
	return LIBC(prctl)(option, a[0], a[1], a[2], a[3]);
}

/* libunwind and others change the mask in this way. Any other use of signals is beyond us. */
EXPORT long syscall(long number, ...)
{
	long a[MAX_ARGUMENTS];
	va_list args;

	va_start(args, number);
	for (int i = 0; i < MAX_ARGUMENTS; i++)
		a[i] = va_arg(args, long);
	va_end(args);
	if (number == SYS_rt_sigprocmask && a[3] == sizeof(uint64_t) && !traps_stopped() &&
	    (unsigned)a[0] <= SIG_SETMASK)
		return sigprocmask((int)a[0], as_pointer((uintptr_t)a[1]),
				   as_pointer((uintptr_t)a[2]));
	if ((number == SYS_rt_sigaction && a[1]) || (number == SYS_sigaltstack && a[0]))
		traps_stop("it handles signals with system calls of its own");
	if (number == SYS_seccomp)
		traps_stop(sandboxed);
	return LIBC(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}
