/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Before Linux 6.16 (SO_PASSRIGHTS), whoever can connect can send a descriptor. The kernel drops it
 * for us, but the last close of a lingering socket or a terminal waits, in our system call, until a
 * signal comes. This sends one.
 */
#ifndef ZEN_DAEMON_WATCHDOG_H
#define ZEN_DAEMON_WATCHDOG_H

#include "daemon/server.h"

/* Takes SIGURG, for the calling thread. Returns false, with errno set, if it cannot. */
bool zen_watchdog_open(int *watchdog);

/* zen_server_work() in that thread, with no such wait longer than 2 ms. */
void zen_watchdog_work(int watchdog, struct zen_server *server);

#endif
