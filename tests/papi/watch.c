// SPDX-License-Identifier: BSD-3-Clause
#include "watch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct watch watch;

static bool fails(const char *name, int error)
{
	if (++watch.calls != watch.fail_at)
		return false;
	watch.failed = name;
	errno = error;
	return true;
}

static void *counted(void *block)
{
	watch.allocations++;
	watch.live_blocks += block != NULL;
	return block;
}

#define ALLOCATOR(type, name, parameters, arguments)                          \
	type watched_##name parameters                                        \
	{                                                                     \
		return fails(#name, ENOMEM) ? NULL : counted(name arguments); \
	}

#define CALL(type, name, error, parameters, arguments)            \
	type watched_##name parameters                            \
	{                                                         \
		return fails(#name, error) ? -1 : name arguments; \
	}

/* clang-format off */
ALLOCATOR(void *, malloc, (size_t size), (size))
ALLOCATOR(void *, calloc, (size_t count, size_t size), (count, size))
ALLOCATOR(char *, strndup, (const char *text, size_t size), (text, size))
ALLOCATOR(char *, realpath, (const char *path, char *buf), (path, buf))

CALL(int, access, EIO, (const char *path, int mode), (path, mode))
CALL(int, stat, EIO, (const char *path, struct stat *st), (path, st))
CALL(ssize_t, read, EIO, (int fd, void *buf, size_t size), (fd, buf, size))
CALL(int, fcntl, ENOLCK, (int fd, int command, void *arg), (fd, command, arg))
CALL(int, sched_getaffinity, EINVAL, (pid_t pid, size_t size, cpu_set_t *set), (pid, size, set))
CALL(int, sigaction, EINVAL, (int number, const struct sigaction *new, struct sigaction *old),
     (number, new, old))
/* clang-format on */

/* A counter always tells its id, so a failure there means that the descriptor is not one. */
int watched_ioctl(int fd, unsigned long request, void *arg)
{
	return request != PERF_EVENT_IOC_ID && fails("ioctl", EIO) ? -1 : ioctl(fd, request, arg);
}

void *watched_realloc(void *block, size_t size)
{
	if (fails("realloc", ENOMEM))
		return NULL;
	watch.live_blocks -= block != NULL;
	return counted(realloc(block, size));
}

int watched_asprintf(char **text, const char *format, ...)
{
	va_list args;
	int length;

	if (fails("asprintf", ENOMEM))
		return -1;
	va_start(args, format);
	length = vasprintf(text, format, args);
	va_end(args);
	counted(*text);
	return length;
}

void watched_free(void *block)
{
	watch.live_blocks -= block != NULL;
	free(block);
}

FILE *watched_fopen(const char *path, const char *mode)
{
	return fails("fopen", EMFILE) ? NULL : fopen(path, mode);
}

DIR *watched_opendir(const char *path)
{
	if (watch.shm && strcmp(path, "/dev/shm") == 0)
		path = watch.shm;
	return fails("opendir", EMFILE) ? NULL : opendir(path);
}

int watched_open(const char *path, int flags, mode_t mode)
{
	return fails("open", EMFILE) ? -1 : open(path, flags, mode);
}

long watched_syscall(long number, void *a, long b, long c, long d, long e)
{
	if (number == SYS_perf_event_open && fails("perf_event_open", EMFILE))
		return -1;
	if (number == SYS_read && fails("read", EIO))
		return -1;
	return syscall(number, a, b, c, d, e);
}

int watched_timer_create(clockid_t clock, struct sigevent *event, timer_t *timer)
{
	if (fails("timer_create", EAGAIN))
		return -1;
	watch.live_timers++;
	return timer_create(clock, event, timer);
}

/* The timer never fires, so that each run makes the same calls. */
int watched_timer_settime(timer_t timer, int flags, const struct itimerspec *new,
			  struct itimerspec *old)
{
	(void)new;
	return fails("timer_settime", EINVAL)
		       ? -1
		       : timer_settime(timer, flags, &(struct itimerspec){ 0 }, old);
}

int watched_timer_delete(timer_t timer)
{
	watch.live_timers--;
	return timer_delete(timer);
}

int watched_pthread_mutex_lock(pthread_mutex_t *mutex)
{
	watch.locks++;
	return pthread_mutex_lock(mutex);
}

uid_t watched_geteuid(void)
{
	return geteuid() + watch.other_user;
}
