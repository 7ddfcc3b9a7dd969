/* SPDX-License-Identifier: BSD-3-Clause */
/* Counts a formula's terms in user mode, which needs no more than perf_event_paranoid 2. */
#ifndef ZEN_COUNTING_OWN_COUNTER_H
#define ZEN_COUNTING_OWN_COUNTER_H

#include <sys/types.h>

#include "machine/machine.h"
#include "events/own_formula.h"

#define OWN_PARANOID 2 /* the highest level at which an ordinary user can count */

struct zen_own_counter {
	const struct zen_own_formula *formula;
	int fd[OWN_MAX_EVENTS];
	bool pinned;
};

/* Since the open, and not scaled for the time in which others had the counters. */
struct zen_own_reading {
	uint64_t value; /* the terms, weighted and added up */
	uint64_t term[OWN_MAX_EVENTS];
	uint64_t enabled, running; /* nanoseconds on a CPU, added up over the threads */
};

/*
 * Whether this user can count a thread's events here. If so, @free is how many counters one pinned
 * group can have, as a PAPI event set is: the NMI watchdog and monitors take theirs first.
 */
enum zen_status zen_own_access(const struct zen_machine *machine, unsigned *free,
			       struct zen_error *err);

/*
 * Opens @formula's terms as one group. With a @child of 0 it counts the calling thread from now on,
 * pinned. Otherwise it counts that process and all its descendants from its next exec, and gives
 * way to their own pinned groups.
 */
enum zen_status zen_own_counter_open(struct zen_own_counter *counter,
				     const struct zen_machine *machine,
				     const struct zen_own_formula *formula, pid_t child,
				     struct zen_error *err);
void zen_own_counter_close(struct zen_own_counter *counter);

/* Fails with ZEN_EBUSY if the group has never been on the counters, or was pinned and lost them. */
enum zen_status zen_own_counter_read(const struct zen_own_counter *counter,
				     struct zen_own_reading *reading, struct zen_error *err);

#endif
