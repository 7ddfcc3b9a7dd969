/* SPDX-License-Identifier: BSD-3-Clause */
/* Counts a formula's terms in user mode, which needs no more than perf_event_paranoid 2. */
#ifndef ZEN_COUNTING_OWN_COUNTER_H
#define ZEN_COUNTING_OWN_COUNTER_H

#include "machine/machine.h"
#include "events/own_formula.h"

#define OWN_PARANOID 2 /* the highest level at which an ordinary user can count */

struct zen_own_counter {
	const struct zen_own_formula *formula;
	int fd[OWN_MAX_EVENTS];
};

/* Since the open. */
struct zen_own_reading {
	uint64_t value; /* the terms, weighted and added up */
	uint64_t term[OWN_MAX_EVENTS];
};

/*
 * Whether this user can count a thread's events here. If so, @free is how many counters one pinned
 * group can have, as a PAPI event set is: the NMI watchdog and monitors take theirs first.
 */
enum zen_status zen_own_access(const struct zen_machine *machine, unsigned *free,
			       struct zen_error *err);

/* Opens @formula's terms as one pinned group, which counts the calling thread from now on. */
enum zen_status zen_own_counter_open(struct zen_own_counter *counter,
				     const struct zen_machine *machine,
				     const struct zen_own_formula *formula, struct zen_error *err);
void zen_own_counter_close(struct zen_own_counter *counter);

/* Fails with ZEN_EBUSY if the group is not on the counters. */
enum zen_status zen_own_counter_read(const struct zen_own_counter *counter,
				     struct zen_own_reading *reading, struct zen_error *err);

#endif
