/* SPDX-License-Identifier: BSD-3-Clause */
/* Lengths of time, which are kept in nanoseconds. */
#ifndef ZEN_DURATION_H
#define ZEN_DURATION_H

#include <stdint.h>
#include <time.h>

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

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
