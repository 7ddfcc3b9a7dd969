/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Who has borrowed what, and the answer to each message. A borrower reaches groups only through its
 * own account, so none can touch another user's. Nothing here knows of sockets.
 */
#ifndef ZEN_DAEMON_CLIENT_TABLE_H
#define ZEN_DAEMON_CLIENT_TABLE_H

#include "daemon/hardware.h"
#include "daemon/quota.h"
#include "daemon/group_cache.h"

struct zen_ledger {
	struct zen_hardware hardware;
	struct zen_quota open; /* descriptors that the service holds */
};

/* A user's. It starts as zeros, but for @ledger and a @shared of -1. */
struct zen_account {
	struct zen_ledger *ledger;
	size_t open;   /* its share of the ledger's */
	int shared;    /* its memory */
	size_t stocks; /* no slot from here on was ever used */
	struct zen_stock *stock[ZEN_USER_GROUPS];
};

struct zen_handle {
	uint16_t slot; /* of the account's stock */
	bool held, running;
};

/* A connection's. It starts as zeros, but for @account. */
struct zen_borrower {
	struct zen_account *account;
	size_t handles; /* held or not */
	struct zen_handle *handle;
};

/* A reply, and the descriptors to send with it, which stay the ledger's. */
struct zen_answer {
	struct zen_reply reply;
	const int *fd;
	size_t fds;
};

/* Takes @count descriptors from the quota for @account, or refuses. */
bool zen_account_charge(struct zen_account *account, size_t count, struct zen_reply *reply);

/* Closes what is left once its borrowers have gone. It can be used again. */
void zen_account_clear(struct zen_account *account);

/* Acts on a message that passed zen_message_check(). @answer starts as zeros. */
void zen_borrower_serve(struct zen_borrower *borrower, const struct zen_message *message,
			struct zen_answer *answer);

/* Takes back the handle in an answer to @message that could not be sent. */
void zen_borrower_undo(struct zen_borrower *borrower, const struct zen_message *message,
		       const struct zen_answer *answer);

/* Ends all its handles. If @halt, groups that only it ran are disabled for their other borrowers.
 */
void zen_borrower_leave(struct zen_borrower *borrower, bool halt);

#endif
