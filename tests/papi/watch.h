/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Watches the product's own calls to libc, and makes them fail. watch.syms renames them, in a copy
 * of its objects, to the functions in watch.c; PAPI's and the test's calls are left alone.
 */
#ifndef PAPI_TESTS_WATCH_H
#define PAPI_TESTS_WATCH_H

#include <stdbool.h>

struct watch {
	long calls;	    /* that could have failed */
	long fail_at;	    /* the call with this number fails; 0 for none */
	const char *failed; /* and was to this function */
	long allocations, locks;
	long live_blocks, live_timers;
	const char *shm; /* stands for /dev/shm, if set */
	bool other_user; /* geteuid() is not the owner of our files */
};

extern struct watch watch;

#endif
