/* SPDX-License-Identifier: BSD-3-Clause */
/* One user's connections: messages in, replies and descriptors out. Nothing here waits. */
#ifndef ZEN_DAEMON_CONNECTION_H
#define ZEN_DAEMON_CONNECTION_H

#include <sys/queue.h>

#include "daemon/client_table.h"

struct zen_connection;

struct zen_connections {
	struct zen_account account;
	struct zen_quota *in_flight; /* descriptors that were sent and not yet received */
	size_t unread;		     /* this user's share of those */
	bool ran_short;
	int epoll; /* readable while one of them needs attention */
	size_t nr;
	LIST_HEAD(, zen_connection) list;
};

/* Sends @reply on a socket that was just accepted, and closes it. */
void zen_connection_reject(int fd, const struct zen_reply *reply);

/* Greets a socket that was just accepted, or rejects it. */
void zen_connections_add(struct zen_connections *all, int fd);

/* Serves a batch of them, in round robin, and returns how many. */
unsigned zen_connections_work(struct zen_connections *all);

/* Closes them all, and disables nothing. */
void zen_connections_close(struct zen_connections *all);

#endif
