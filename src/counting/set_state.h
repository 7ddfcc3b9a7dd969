/* SPDX-License-Identifier: BSD-3-Clause */
/* The inside of a set, shared by set.c and set_read.c. */
#ifndef ZEN_COUNTING_SET_STATE_H
#define ZEN_COUNTING_SET_STATE_H

#include "counting/claim.h"
#include "counting/lease.h"
#include "counting/sum.h"

struct zen_set {
	const struct zen_machine *machine;
	struct zen_lease lease;
	struct zen_claims claims;
	bool reusable; /* the lease holds for another start with the same attached CPU */
	int attached;
	unsigned epoch;
	unsigned remedies;
	uint64_t grain_ns; /* the least of its events' */
	atomic_bool running;
	atomic_bool busy; /* a sampling thread may read it while another does */
	atomic_uint causes;

	uint64_t learn_at; /* until when calm intervals have nothing to teach the estimators */
	uint64_t cost_ns;  /* of the last snapshot */

	/* A signal handler may look at these at any instant. */
	_Atomic uint64_t fresh_until; /* until when :grain lets the values stand */
	_Atomic uint64_t shown_at;    /* when zen_set_read() last returned; 0 after a fresh reset */
	_Atomic uint64_t reuse_ns;    /* how soon after that a reset reuses it */
	atomic_bool behind;	      /* that read took no snapshot */
	_Atomic uint64_t glance_until; /* see glance() in set_read.c */
	atomic_bool glancing;
	atomic_uint changes; /* goes up whenever the totals or a value's origin may move */

	size_t count;
	struct zen_sum sum[];
};

#define for_each_sum(t, set) \
	for (struct zen_sum *t = (set)->sum; (t) < (set)->sum + (set)->count; (t)++)

/* In a critical section: once the lease has started. */
void zen_set_begin_reading(struct zen_set *set);

/* And before it stops. Returns whether the last read was behind, and has been made up for. */
bool zen_set_end_reading(struct zen_set *set);

#endif
