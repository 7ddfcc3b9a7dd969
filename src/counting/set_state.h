/* SPDX-License-Identifier: BSD-3-Clause */
/* The inside of a set. set.c calls set_read.c, and both call set_schedule.c. */
#ifndef ZEN_COUNTING_SET_STATE_H
#define ZEN_COUNTING_SET_STATE_H

#include "counting/ownership.h"
#include "counting/evlist.h"
#include "counting/sum.h"

struct zen_set {
	const struct zen_machine *machine;
	struct zen_evlist evlist;
	struct zen_ownership ownership;
	bool reusable; /* the evlist holds for another start with the same attached CPU */
	int attached;
	unsigned epoch;
	unsigned remedies;
	uint64_t grain_ns; /* the least of its events' */
	atomic_bool running;
	atomic_bool busy; /* a sampling thread may read it while another does */
	atomic_uint causes;

	/* For rescheduling. The list is empty if that cannot be done. */
	struct zen_counter_list counters; /* event after event */
	pthread_t starter;
	uint64_t starter_blocked; /* outside a handler; signal N is bit N - 1 */
	uint64_t reschedule_at;	  /* not before */

	uint64_t learn_at; /* until when exact intervals have nothing to teach the estimators */
	uint64_t cost_ns;  /* of the last snapshot */

	/* A signal handler may look at these at any instant. */
	_Atomic uint64_t fresh_until; /* until when :grain lets the values stand */
	_Atomic uint64_t reuse_until; /* and a reset reuses the last zen_set_read() */
	_Atomic uint64_t reuse_ns;    /* the least time from that read to then */
	atomic_bool behind;	      /* that read took no snapshot */
	_Atomic uint64_t fast_until;  /* see read_fast() in set_read.c */
	atomic_bool in_fast_read;
	atomic_uint changes; /* goes up whenever the totals or a value's origin may move */

	size_t nr_sums;
	struct zen_sum sums[];
};

#define for_each_sum(sum, set) \
	for (struct zen_sum *sum = (set)->sums; (sum) < (set)->sums + (set)->nr_sums; (sum)++)

/* All of these are for a critical section. */

/* Finds the set's counters, schedules them unless the last schedule holds, and starts them. */
enum zen_status zen_set_start_evlist(struct zen_set *set, struct zen_error *err);

/* Gives up its :once counters; and all else that a start has made. */
void zen_set_release_ownership(struct zen_set *set);
void zen_set_forget_schedule(struct zen_set *set);

/*
 * Just after a read: reschedules the channels, if some have turned out to be unpopulated and it is
 * safe to allocate. @blocked is the caller's signal mask. Returns whether the groups have changed.
 */
bool zen_set_reschedule(struct zen_set *set, const sigset_t *blocked);

/* Once the evlist has started. */
void zen_set_begin_reading(struct zen_set *set);

/* And before it stops. Returns whether the last read was behind, and has been made up for. */
bool zen_set_end_reading(struct zen_set *set);

#endif
