/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Lines on standard error, for what no return code can carry. A read must not fail, because PAPI
 * then leaves the set running for good and TAU records zeros; and PAPI's error codes carry no
 * cause. PAPI_AMD_UNCORE_QUIET silences them all.
 */
#ifndef ZEN_PAPI_MESSAGES_H
#define ZEN_PAPI_MESSAGES_H

#include "base/error.h"
#include "counting/cause.h"

/* Warnings about a profile, to go with the causes of those about values. */
enum {
	ZEN_SAMPLES_DROPPED = 1 << ZEN_CAUSES,
	ZEN_SAMPLES_OWED = 2 << ZEN_CAUSES,
};

/* Prints each of @causes that is a warning, once in a process. Safe in a signal handler. */
void zen_say_causes(unsigned causes, unsigned remedies);

/* PAPI's code for @status. */
int zen_papi_code(enum zen_status status);

/* Prints "@subject: @err", unless that line was lately printed. Returns PAPI's code for it. */
int zen_papi_fail(const char *subject, const struct zen_error *err);

/* Prints "@subject: @reason", unless that reason was lately printed, with any subject. */
void zen_say_reason(const char *subject, const char *reason);

/* Lets every line be printed again. A forked child does so by itself. */
void zen_messages_forget(void);

#endif
