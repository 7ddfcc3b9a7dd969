/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * :once. A set claims each (event, domain) that no other set of its job holds, until it stops or
 * its process dies.
 */
#ifndef ZEN_CLAIM_H
#define ZEN_CLAIM_H

#include "../events/request.h"

/* One set's claims. All zero holds none. */
struct zen_claims {
	struct zen_claims *next;
	bool open;
	bool held;
	int fd;
};

/*
 * Claims what it can of @domains for @request, and takes the rest out of @domains. Fails if a claim
 * can be neither made nor trusted to be another's. @claims must not move until it is released.
 */
enum zen_status zen_claims_take(struct zen_claims *claims, const struct zen_request *request,
				struct zen_bitmap *domains, struct zen_error *err);

/* Gives up every claim. Harmless if there are none. */
void zen_claims_release(struct zen_claims *claims);

/* In a forked child: leaves every claim to the parent. */
void zen_claims_forget(void);

#endif
