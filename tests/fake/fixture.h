/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The machines in tests/machines, read with none of the product's code, and unpacked as directory
 * trees for a test to damage. Every function here aborts if it fails.
 */
#ifndef FAKE_FIXTURE_H
#define FAKE_FIXTURE_H

#define FIXTURE_PMU "sys/bus/event_source/devices/"
#define FIXTURE_CPU "sys/devices/system/cpu/"

/* The path of a machine's file; see fake_boot(). Valid until the next call. */
const char *fixture_path(const char *machine);

/* Calls @visit with each number in a list such as "0-3,8". */
void fixture_each_number(const char *list, void (*visit)(int number, void *arg), void *arg);

/* Calls @visit with each line of each file of @machine. */
void fixture_each_line(const char *machine, void (*visit)(const char *path, const char *text));

/*
 * Unpacks @machine into a new directory, points PAPI_AMD_UNCORE_ROOT at it and returns its name. It
 * lasts until the next call, or the exit of this process.
 */
const char *fixture_unpack(const char *machine);

/* Replaces or makes a file of the unpacked tree. */
void fixture_write(const char *path, const char *text);

/* Removes a file or a directory of it. */
void fixture_remove(const char *path);

#endif
