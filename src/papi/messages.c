// SPDX-License-Identifier: BSD-3-Clause
#include "papi/messages.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "papi.h"

#include "base/critical.h"
#include "base/text.h"
#include "counting/process.h"

#define PREFIX "papi-amd-uncore: "
#define TEXT_MAX (ZEN_ERROR_MAX + 256) /* with its subject */

static atomic_uint said, said_in_epoch;
static _Atomic uint64_t recent[64]; /* the hashes of failures, so that 256 threads print one line */

void zen_messages_forget(void)
{
	said = 0;
	for (size_t i = 0; i < ZEN_COUNT(recent); i++)
		recent[i] = 0;
}

static void forget_parent(void)
{
	unsigned epoch = zen_process_epoch();

	if (zen_peek(said_in_epoch) != epoch && atomic_exchange(&said_in_epoch, epoch) != epoch)
		zen_messages_forget();
}

static bool is_quiet(void)
{
	static const char *const no[] = { "", "0", "no", "off", "false" };
	const char *value = getenv("PAPI_AMD_UNCORE_QUIET"), *word;
	char copy[32] = "";

	word = zen_trim(strncat(copy, value ? value : "", sizeof(copy) - strlen(copy) - 1));
	for (size_t i = 0; i < ZEN_COUNT(no); i++)
		if (zen_same_word(word, no[i]))
			return false;
	return true;
}

/* In one write, so that ranks do not mix their lines. */
static void print(const char *text)
{
	char line[sizeof(PREFIX) + TEXT_MAX] = PREFIX;
	int saved = errno, cancel_state;
	size_t length;

	if (is_quiet())
		return;
	length = strlen(strncat(line, text, sizeof(line) - sizeof(PREFIX)));
	line[length++] = '\n';
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	while (write(STDERR_FILENO, line, length) < 0 && errno == EINTR)
		;
	pthread_setcancelstate(cancel_state, &cancel_state);
	errno = saved;
}

void zen_say_causes(unsigned causes, unsigned remedies)
{
	unsigned of_values = causes & ZEN_WARNINGS, implied;

	causes &= ZEN_WARNINGS | ZEN_SAMPLES_DROPPED | ZEN_SAMPLES_OWED;
	if (!causes)
		return;
	forget_parent();
	if (!(causes & ~zen_peek(said)))
		return;
	implied = zen_causes_implied(of_values);
	causes &= ~atomic_fetch_or(&said, causes) & ~implied;

	zen_for_each_cause(cause, causes) {
		char text[ZEN_CAUSE_TEXT];

		zen_cause_describe(text, cause, remedies);
		print(text);
	}
	if (causes & ZEN_SAMPLES_DROPPED)
		print("an event crossed its overflow threshold over 1024 times in one tick, so "
		      "samples were dropped and the profile is too low; raise the threshold");
	if (causes & ZEN_SAMPLES_OWED)
		print("a thread stopped with over a tenth of its samples not taken, so its profile "
		      "is too low; samples need CPU time, so sample in a busy thread that does not "
		      "block signals, and with :once let such a thread start first");
}

static void say_once(uint64_t hash, const char *subject, const char *reason)
{
	char line[TEXT_MAX], quoted[161];

	forget_parent();
	hash = zen_hash(hash, reason, strlen(reason));
	if (atomic_exchange(&recent[hash % ZEN_COUNT(recent)], hash) == hash)
		return;
	snprintf(quoted, sizeof(quoted), "%.160s", subject);
	zen_defuse(quoted);
	snprintf(line, sizeof(line), "%s: %.*s", quoted, ZEN_ERROR_MAX, reason);
	print(line);
}

int zen_papi_code(enum zen_status status)
{
	switch (status) {
	case ZEN_OK:
		return PAPI_OK;
	case ZEN_EUNKNOWN:
	case ZEN_EABSENT:
		return PAPI_ENOEVNT;
	case ZEN_EQUALIFIER:
		return PAPI_EATTR;
	case ZEN_EPERM:
		return PAPI_EPERM;
	case ZEN_EBUSY:
		return PAPI_ECNFLCT;
	case ZEN_ENOMEM:
		return PAPI_ENOMEM;
	default:
		return PAPI_ESYS;
	}
}

int zen_papi_fail(const char *subject, const struct zen_error *err)
{
	say_once(zen_hash(ZEN_HASH_START, subject, strlen(subject)), subject, err->text);
	return zen_papi_code(err->status);
}

void zen_say_reason(const char *subject, const char *reason)
{
	say_once(ZEN_HASH_START, subject, reason);
}
