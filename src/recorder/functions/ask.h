/* SPDX-License-Identifier: BSD-3-Clause */
/* The library's requests to the symbol server. Safe in a signal handler; keeps no descriptor. */
#ifndef ZEN_RECORDER_FUNCTIONS_ASK_H
#define ZEN_RECORDER_FUNCTIONS_ASK_H

#include "recorder/functions/plan.h"

/* Notes where the server is, before the program can change its environment. False if nowhere. */
bool ask_start(void);

/* Passes *@fd unless @fd is NULL, and then replaces it by the reply's, or -1. */
bool ask(enum request_kind kind, uint32_t object, uint32_t offset, int *fd, struct reply *reply);

/* Tells the user the three parts, joined. */
void ask_to_warn(const char *first, const char *second, const char *third);

#endif
