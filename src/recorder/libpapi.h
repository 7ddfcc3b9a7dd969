/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What the recorder needs of PAPI itself: to initialise the program's, and to count the events of
 * -e that only a process can count of itself, such as appio's or cuda's. Only those load a libpapi.
 */
#ifndef ZEN_RECORDER_LIBPAPI_H
#define ZEN_RECORDER_LIBPAPI_H

#include "recorder/account.h"

/* From papi.h, where they have never changed. */
#define PAPI_OK 0
#define PAPI_EINVAL (-1)

/* One thread's. All zero is not started. */
struct papi_sets {
	bool tried;
	unsigned nr_sets;
	struct {
		int handle, component, nr_events;
		unsigned char events[MAX_PAPI_EVENTS]; /* their places in the table */
	} sets[MAX_PAPI_EVENTS];
	long long last[MAX_PAPI_EVENTS];
};

/* Initialises the program's shared libpapi, if it has one. */
void libpapi_init(void);

/* Adds what the events have gained to @path, unless that is PATH_ROOT. The first call starts them.
 */
void libpapi_count(struct papi_sets *sets, struct account *account, uint32_t path);

/* For the end of the thread. */
void libpapi_stop(struct papi_sets *sets);

#endif
