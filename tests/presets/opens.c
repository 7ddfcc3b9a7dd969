// SPDX-License-Identifier: BSD-3-Clause
/*
 * Preloaded into a PAPI program where there is no PMU: accepts every perf_event_open(), and prints
 * "open CONFIG" for each raw event, with " kernel" after it if that mode counts. Nothing is
 * counted.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What Linux takes from a raw config on AMD: event, unit mask, edge, invert and count mask. */
#define AMD64_RAW_EVENT_MASK 0xfff84ffffULL

/* PAPI's other calls through syscall() are for its thread's id, its capabilities and clocks. */
long syscall(long number, ...)
{
	va_list arguments;

	if (number == SYS_gettid)
		return gettid();
	/* PAPI zeroes the answer first, so it has none. If this fails, 7.2.0 shuts libpfm4 down. */
	if (number == SYS_capget)
		return 0;
	if (number != SYS_perf_event_open) {
		errno = ENOSYS;
		return -1;
	}

	va_start(arguments, number);
	const struct perf_event_attr *attr = va_arg(arguments, const struct perf_event_attr *);
	va_end(arguments);

	if (attr->type == PERF_TYPE_RAW)
		printf("\nopen %#llx%s\n", attr->config & AMD64_RAW_EVENT_MASK,
		       attr->exclude_kernel ? "" : " kernel");
	return open("/dev/zero", O_RDWR);
}

int ioctl(int fd, unsigned long request, ...)
{
	(void)fd;
	(void)request;
	return 0;
}
