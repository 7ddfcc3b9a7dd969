/* SPDX-License-Identifier: BSD-3-Clause */
/* The clock, and lengths of time, which are kept in nanoseconds. */
#ifndef ZEN_BASE_CLOCK_H
#define ZEN_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

/* 0 if there is no such clock. */
static inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now))
		return 0;
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

/* Nanoseconds. perf's times are not slewed by NTP, so neither are these. */
static inline uint64_t zen_now(void)
{
	return clock_ns(CLOCK_MONOTONIC_RAW);
}

/* The CPU time that the calling thread has had. */
static inline uint64_t thread_cpu_ns(void)
{
	return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static inline struct timespec timespec_of(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };
}

static inline void sleep_for(uint64_t ns)
{
	struct timespec duration = timespec_of(ns);

	nanosleep(&duration, NULL);
}

#endif
