/* SPDX-License-Identifier: BSD-3-Clause */
/* Carries the requests and replies of plan.h, for both ends. Safe in a signal handler. */
#ifndef ZEN_RECORDER_FUNCTIONS_MESSAGE_H
#define ZEN_RECORDER_FUNCTIONS_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>

/* These return a socket at the abstract @address, or -1. */
int message_listen(const char *address);
int message_connect(const char *address);

/* Whether the other end of @socket has our user. */
bool message_trusts(int socket);

/* Passes @fd too, unless it is -1. */
bool message_send(int socket, const void *message, size_t size, int fd);

/* Takes a message of just @size bytes. *@fd is the descriptor that came with it, or -1. */
bool message_receive(int socket, void *message, size_t size, int *fd);

#endif
