/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * :once. A set claims each (event, domain) that no other set of its job holds, until it stops, or
 * the thread that started it ends. The process's lock guards all this, but for a claim's doubts.
 */
#ifndef ZEN_COUNTING_CLAIM_H
#define ZEN_COUNTING_CLAIM_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/descriptor.h"
#include "events/request.h"

/* One set's claims. All zero holds none. It must not move while it holds any. */
struct zen_claims {
	struct zen_claims *next, **link; /* in the list, while the file is open */
	struct zen_descriptor file;
	off_t token; /* the file's position, which tells our description from another set's */
	pthread_t thread;
	bool held;
	atomic_uint causes; /* they outlast a release */
};

/* A process's. All zero is ready for use. */
struct zen_claim_list {
	struct zen_claims *first;
	off_t tokens;
	bool launch_known, launched; /* a launcher has named the job */
	uint64_t launch;
};

/* What one start has lost so far, and must not win a moment later. All zero at first. */
struct zen_losses {
	off_t *claim;
	size_t count;
};

/*
 * Claims what it can of @domains for @request, and takes the rest out of @domains and adds it to
 * @losses, whose array the caller frees. Fails if a claim can be neither made nor trusted to be
 * another's.
 */
enum zen_status zen_claims_take(struct zen_claims *claims, struct zen_claim_list *list,
				struct zen_losses *losses, const struct zen_request *request,
				struct zen_bitmap *domains, struct zen_error *err);

/* Gives up every claim. Harmless if there are none. */
void zen_claims_release(struct zen_claims *claims);

/* Gives up those of the calling thread, which is ending. */
void zen_claims_end_thread(struct zen_claim_list *list);

/* In a forked child: leaves every claim to the parent. */
void zen_claims_forget(struct zen_claim_list *list);

#endif
