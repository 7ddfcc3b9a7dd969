// SPDX-License-Identifier: BSD-3-Clause
/*
 * spoil EVENT: starts to count it, prints "paused" and waits for SIGUSR1. Then it resets and
 * disables every counter that it holds, and prints how many, and their sum before and after.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "backend/perf.h"

#define DESCRIPTORS 4096

static unsigned long long first_count(int fd)
{
	struct zen_group_read reading;

	if (read(fd, &reading, sizeof(reading)) <= 0)
		err(EXIT_FAILURE, "cannot read a counter");
	return reading.value[0];
}

int main(int argc, char **argv)
{
	unsigned long long before = 0, after = 0, id;
	int set = PAPI_NULL, counters = 0, signal;
	sigset_t go;

	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	if (argc != 2 || PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
	    PAPI_create_eventset(&set) || PAPI_add_named_event(set, argv[1]) || PAPI_start(set))
		errx(EXIT_FAILURE, "cannot count");
	puts("paused");
	fflush(stdout);
	sigwait(&go, &signal);

	for (int fd = 0; fd < DESCRIPTORS; fd++) {
		if (ioctl(fd, PERF_EVENT_IOC_ID, &id))
			continue;
		before += first_count(fd);
		if (ioctl(fd, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP) ||
		    ioctl(fd, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP))
			err(EXIT_FAILURE, "cannot change a counter");
		after += first_count(fd);
		counters++;
	}
	printf("%d counters, from %llu to %llu\n", counters, before, after);
	puts("paused");
	fflush(stdout);
	sigwait(&go, &signal);
	return EXIT_SUCCESS;
}
