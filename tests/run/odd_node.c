// SPDX-License-Identifier: BSD-3-Clause
/*
 * Preloaded, this gives the answers of a node that is not like the others. Each variable is
 *optional.
 *
 *	UNCACHED	mkdir() of this directory, which exists, fails with EACCES, as on NFS
 *	UNREADABLE	so many first opens of an existing run.json do, as before NFS 4.1
 *	WALL_CLOCK	seconds to add to the date
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long number_in(const char *name)
{
	const char *text = getenv(name);

	return text ? strtol(text, NULL, 10) : 0;
}

int mkdir(const char *path, mode_t mode)
{
	const char *uncached = getenv("UNCACHED");

	if (!uncached || strcmp(path, uncached) != 0)
		return mkdirat(AT_FDCWD, path, mode);
	errno = EACCES;
	return -1;
}

int openat(int at, const char *path, int flags, ...)
{
	static long refused;
	mode_t mode = 0;
	va_list args;

	va_start(args, flags);
	if (flags & O_CREAT)
		mode = va_arg(args, mode_t);
	va_end(args);
	if (!mode && strcmp(path, "run.json") == 0 && refused++ < number_in("UNREADABLE")) {
		errno = EACCES;
		return -1;
	}
	return (int)syscall(SYS_openat, at, path, flags, mode);
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
	int result = (int)syscall(SYS_clock_gettime, clock, time);

	if (clock == CLOCK_REALTIME)
		time->tv_sec += number_in("WALL_CLOCK");
	return result;
}
