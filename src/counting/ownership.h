/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * :once. A set owns each (event, domain) that no other set of its job owns, until it stops, or
 * the thread that started it ends. The process's lock guards all this, but for the causes.
 */
#ifndef ZEN_COUNTING_OWNERSHIP_H
#define ZEN_COUNTING_OWNERSHIP_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/descriptor.h"
#include "events/request.h"

/* One set's ownership locks. All zero holds none. It must not move while it holds any. */
struct zen_ownership {
	struct zen_ownership *next, **link; /* in the list, while the file is open */
	struct zen_descriptor file;
	off_t token; /* the file's position, which tells our description from another set's */
	pthread_t thread;
	bool held;
	atomic_uint causes; /* they outlast a release */
};

/* A process's sets that hold any. All zero is ready for use. */
struct zen_owners {
	struct zen_ownership *first;
	off_t tokens;
	bool launch_known, launched; /* a launcher has named the job */
	uint64_t launch;
};

/* What one start has lost so far, and must not win a moment later. All zero at first. */
struct zen_losses {
	off_t *offsets;
	size_t nr;
};

/*
 * Takes what it can of @domains for @request, and takes the rest out of @domains and adds it to
 * @losses, whose array the caller frees. Fails if a lock can be neither taken nor seen to be
 * another's.
 */
enum zen_status zen_ownership_take(struct zen_ownership *own, struct zen_owners *owners,
				   struct zen_losses *losses, const struct zen_request *request,
				   struct zen_bitmap *domains, struct zen_error *err);

/* Gives up every lock. Harmless if there are none. */
void zen_ownership_release(struct zen_ownership *own);

/* Gives up those of the calling thread, which is ending. */
void zen_owners_end_thread(struct zen_owners *owners);

/* In a forked child: leaves every lock to the parent. */
void zen_owners_forget(struct zen_owners *owners);

#endif
