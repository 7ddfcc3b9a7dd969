/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Each user's groups, each connection's handles, and the answer to each message. A session reaches
 * groups only through its own account, so none can touch another user's. Nothing here knows of
 * sockets.
 */
#ifndef ZEN_DAEMON_CLIENT_TABLE_H
#define ZEN_DAEMON_CLIENT_TABLE_H

#include "daemon/group_cache.h"
#include "daemon/hardware.h"
#include "daemon/quota.h"

/* What all users share. */
struct zen_client_table {
	struct zen_hardware hardware;
	struct zen_quota open; /* descriptors that the service holds */
};

/* A user's. It starts as zeros, but for @table and a @shared of -1. */
struct zen_account {
	struct zen_client_table *table;
	size_t open;	  /* this user's share of the table's */
	int shared;	  /* the memory of this user's read cache */
	size_t nr_groups; /* no slot from here on was ever used */
	struct zen_cached_group *groups[ZEN_USER_GROUPS];
};

struct zen_handle {
	uint16_t slot; /* among the account's groups */
	bool held, enabled;
};

/* A connection's. It starts as zeros, but for @account. */
struct zen_session {
	struct zen_account *account;
	size_t nr_handles; /* held or not */
	struct zen_handle *handles;
};

/* A reply, and the descriptors to send with it, which stay the account's. */
struct zen_answer {
	struct zen_reply reply;
	const int *fds;
	size_t nr_fds;
};

/* Takes @count descriptors from the quota for @account, or refuses; and gives them back. */
bool zen_account_charge(struct zen_account *account, size_t count, struct zen_reply *reply);
void zen_account_refund(struct zen_account *account, size_t count);

/* Closes what is left once its sessions have ended. It can be used again. */
void zen_account_clear(struct zen_account *account);

/* Acts on a message that passed zen_message_check(). @answer starts as zeros. */
void zen_session_serve(struct zen_session *session, const struct zen_message *message,
		       struct zen_answer *answer);

/* Takes back the handle in an answer to @message that could not be sent. */
void zen_session_undo(struct zen_session *session, const struct zen_message *message,
		      const struct zen_answer *answer);

/* Releases all its handles. With @disable, groups that only it had enabled are disabled. */
void zen_session_close(struct zen_session *session, bool disable);

#endif
