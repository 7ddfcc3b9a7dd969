/* SPDX-License-Identifier: BSD-3-Clause */
/* For the programs whose functions the tests count. They know nothing of counters. */
#ifndef TESTS_FUNCTIONS_PROGRAM_H
#define TESTS_FUNCTIONS_PROGRAM_H

#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* It has code of its own, under its own name, and its calls stay. */
#if __has_attribute(noipa)
#define KEEP __attribute__((noipa))
#else
#define KEEP __attribute__((noinline))
#endif

/* After a call, so that it is no tail call. */
#define STAY() __asm__ volatile("" ::: "memory")

#define NAP_US 20000

static inline __attribute__((always_inline)) double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/*
 * Adds the time of @statement, which calls @name, to the file "times". The nap after it would show
 * in a row whose end was seen late.
 */
#define TIMED(name, statement)                                   \
	do {                                                     \
		volatile double began = seconds();               \
		FILE *times;                                     \
                                                                 \
		statement;                                       \
		began = seconds() - began;                       \
		usleep(NAP_US);                                  \
		times = fopen("times", "a");                     \
		fprintf(times, "{\"%s\": %.9f}\n", name, began); \
		fclose(times);                                   \
	} while (0)

#endif
