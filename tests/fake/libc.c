// SPDX-License-Identifier: BSD-3-Clause
/*
 * The libc functions that lead to the fake kernel. A fake counter's descriptor is a real one, of an
 * empty file whose position says which counter it is. So limits, dup, fork, exec, closefrom and
 * SCM_RIGHTS treat it as they would a real counter's.
 *
 * This is built without sanitizers, so that ThreadSanitizer does not take the lock here for
 * synchronisation in the product.
 */
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "fixture.h"
#include "state.h"

#define PRODUCT "papi-amd-uncore: "

static uint64_t saved_signals;
static const char *affinity;
static int denial;
static void (*read_hook)(void), (*every_read_hook)(void);
static unsigned reads_before_hook;
static char messages[16384];
static atomic_size_t message_bytes;
static bool keeping_messages;

static long (*real_syscall)(long, ...);

static long kernel_call(long number, long a, long b, long c, long d, long e, long f)
{
	if (!real_syscall)
		*(void **)&real_syscall = dlsym(RTLD_NEXT, "syscall");
	return real_syscall(number, a, b, c, d, e, f);
}

#define KERNEL(name, a, b, c, d) \
	kernel_call(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), 0, 0)

uint64_t fake_real_now(void)
{
	struct timespec now = { 0 };

	KERNEL(clock_gettime, CLOCK_MONOTONIC_RAW, &now, 0, 0);
	return (uint64_t)now.tv_sec * FAKE_S + (uint64_t)now.tv_nsec;
}

/* A zombie has no program either. */
static bool has_died(long thread)
{
	int saved = errno;
	char path[48], byte;
	bool dead;

	snprintf(path, sizeof(path), "/proc/%ld/exe", thread);
	dead = KERNEL(readlinkat, AT_FDCWD, path, &byte, 1) < 0 && errno == ENOENT;
	errno = saved;
	return dead;
}

void fake_lock(void)
{
	long self = KERNEL(gettid, 0, 0, 0, 0), holder = 0;
	uint64_t all = UINT64_MAX, old = 0;

	KERNEL(rt_sigprocmask, 0 /* SIG_BLOCK */, &all, &old, sizeof(all));
	for (unsigned tries = 1; !atomic_compare_exchange_strong(&fake_kernel->lock, &holder, self);
	     tries++) {
		KERNEL(sched_yield, 0, 0, 0, 0);
		/* SIGKILL cannot be held off, so the next try may take over from the dead. */
		if (tries % 256 || !has_died(holder))
			holder = 0;
	}
	saved_signals = old;
	if (fake_kernel->real_time)
		fake_run_until(fake_real_now() + (uint64_t)fake_kernel->real_offset);
}

void fake_unlock(void)
{
	uint64_t old = saved_signals;

	fake_kernel->lock = 0;
	KERNEL(rt_sigprocmask, 2 /* SIG_SETMASK */, &old, NULL, sizeof(old));
}

void fake_stop_child(pid_t child)
{
	fake_lock();
	kill(child, SIGSTOP);
	KERNEL(wait4, child, NULL, WUNTRACED, NULL);
	fake_unlock();
}

/* The group of the counter that @fd is, or NULL. */
static struct group *group_of(int fd, uint64_t *id)
{
	int saved = errno;

	*id = fake_kernel ? (uint64_t)KERNEL(lseek, fd, 0, SEEK_CUR, 0) : 0;
	errno = saved;
	return fake_kernel ? fake_group_of(*id) : NULL;
}

unsigned long fake_descriptors(void)
{
	DIR *directory = opendir("/proc/self/fd");
	unsigned long count = 0;
	uint64_t id;

	if (!directory)
		abort();
	for (const struct dirent *entry; (entry = readdir(directory));)
		count += *entry->d_name != '.' &&
			 group_of((int)strtol(entry->d_name, NULL, 10), &id);
	closedir(directory);
	return count;
}

static long result(long value)
{
	if (value >= 0)
		return value;
	errno = (int)-value;
	return -1;
}

void fake_deny(int error)
{
	denial = error;
}

static long open_counter(const struct perf_event_attr *attr, int pid, int cpu, int leader,
			 unsigned long flags)
{
	uint64_t id;
	struct group *group = group_of(leader, &id);
	int fd, error;

	if (denial)
		return result(-denial);
	if (leader != -1 && !group)
		return result(-EBADF);
	fd = (int)KERNEL(memfd_create, "fake counter",
			 flags & PERF_FLAG_FD_CLOEXEC ? MFD_CLOEXEC : 0, 0, 0);
	if (fd < 0)
		return -1;
	fake_lock();
	error = fake_open(attr, pid, cpu, &group);
	if (!error)
		KERNEL(lseek, fd, group->id + group->size - 1, SEEK_SET, 0);
	fake_unlock();
	if (error)
		KERNEL(close, fd, 0, 0, 0);
	return result(error ? error : fd);
}

void fake_interrupt_read(unsigned skip, void (*hook)(void))
{
	reads_before_hook = skip;
	read_hook = hook;
}

void fake_on_read(void (*hook)(void))
{
	every_read_hook = hook;
}

static ssize_t read_any(int fd, void *buf, size_t size)
{
	uint64_t id;
	struct group *group = group_of(fd, &id);
	ssize_t length;

	if (!group)
		return KERNEL(read, fd, buf, size, 0);
	if (read_hook && !reads_before_hook--) {
		void (*hook)(void) = read_hook;

		read_hook = NULL;
		hook();
	}
	if (every_read_hook)
		every_read_hook();
	fake_lock();
	length = fake_read(group, buf, size);
	fake_unlock();
	return result(length);
}

ssize_t read(int fd, void *buf, size_t size)
{
	pthread_testcancel();
	return read_any(fd, buf, size);
}

long syscall(long number, ...)
{
	const struct perf_event_attr *attr;
	va_list args;
	long arg[5];

	va_start(args, number);
	attr = va_arg(args, void *);
	for (size_t i = 0; i < 5; i++)
		arg[i] = va_arg(args, long);
	va_end(args);
	if (number == SYS_read) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		return read_any((int)(long)attr, (void *)arg[0], (size_t)arg[1]);
	if (number == SYS_perf_event_open && fake_kernel && fake_owns_type(attr->type))
		return open_counter(attr, (int)arg[0], (int)arg[1], (int)arg[2],
				    (unsigned long)arg[3]);
	return kernel_call(number, (long)attr, arg[0], arg[1], arg[2], arg[3], arg[4]);
}

int ioctl(int fd, unsigned long request, ...)
{
	uint64_t id;
	struct group *group = group_of(fd, &id);
	va_list args;
	void *arg;
	int error;

	va_start(args, request);
	arg = va_arg(args, void *);
	va_end(args);
	if (!group)
		return (int)KERNEL(ioctl, fd, request, arg, 0);
	if (request == PERF_EVENT_IOC_ID) {
		*(uint64_t *)arg = id;
		return 0;
	}
	fake_lock();
	error = fake_ioctl(group, request);
	fake_unlock();
	return (int)result(error);
}

/* A group lasts until the process that opened it has closed every descriptor of its leader. */
static void hold(int fd, int change)
{
	uint64_t id;
	struct group *group = group_of(fd, &id);

	if (!group || group->id != id)
		return;
	fake_lock();
	fake_hold(group, change);
	fake_unlock();
}

int fcntl(int fd, int command, ...)
{
	va_list args;
	long arg;

	va_start(args, command);
	arg = va_arg(args, long);
	va_end(args);
	arg = KERNEL(fcntl, fd, command, arg, 0);
	if (command == F_DUPFD_CLOEXEC && arg >= 0)
		hold(fd, 1);
	return (int)arg;
}

int close(int fd)
{
	pthread_testcancel();
	hold(fd, -1);
	return (int)KERNEL(close, fd, 0, 0, 0);
}

/* The machine that runs the tests may have such PMUs itself, and a capture must not clash. */
int access(const char *path, int mode)
{
	if (fake_kernel && strcmp(path, "/sys/bus/event_source/devices") == 0)
		return (int)result(-ENOENT);
	return (int)KERNEL(faccessat, AT_FDCWD, path, mode, 0);
}

const char *fake_messages(void)
{
	static char copy[sizeof(messages)];
	size_t bytes = atomic_exchange(&message_bytes, 0);

	keeping_messages = true;
	bytes = bytes < sizeof(copy) ? bytes : sizeof(copy) - 1;
	memcpy(copy, messages, bytes);
	copy[bytes] = '\0';
	return copy;
}

ssize_t write(int fd, const void *buf, size_t size)
{
	size_t at;

	pthread_testcancel();
	if (fd != STDERR_FILENO || !keeping_messages || size < strlen(PRODUCT) ||
	    memcmp(buf, PRODUCT, strlen(PRODUCT)) != 0)
		return KERNEL(write, fd, buf, size, 0);
	at = atomic_fetch_add(&message_bytes, size);
	for (size_t i = 0; i < size && at + i < sizeof(messages); i++)
		((volatile char *)messages)[at + i] = ((const char *)buf)[i];
	return (ssize_t)size;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
	if (clock != CLOCK_MONOTONIC_RAW || !fake_kernel)
		return (int)KERNEL(clock_gettime, clock, time, 0, 0);
	fake_lock();
	time->tv_sec = (time_t)(fake_kernel->now / FAKE_S);
	time->tv_nsec = (long)(fake_kernel->now % FAKE_S);
	fake_unlock();
	return 0;
}

int nanosleep(const struct timespec *duration, struct timespec *left)
{
	pthread_testcancel();
	if (!fake_kernel || fake_kernel->real_time)
		return (int)KERNEL(nanosleep, duration, left, 0, 0);
	fake_advance((uint64_t)duration->tv_sec * FAKE_S + (uint64_t)duration->tv_nsec);
	return 0;
}

void fake_affinity(const char *cpus)
{
	affinity = cpus;
}

static void allow(int cpu, void *set)
{
	CPU_SET((size_t)cpu, (cpu_set_t *)set);
}

int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *set)
{
	memset(set, 0, size);
	if (!affinity)
		return KERNEL(sched_getaffinity, pid, size, set, 0) < 0 ? -1 : 0;
	fixture_each_number(affinity, allow, set);
	return 0;
}
