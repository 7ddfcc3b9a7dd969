// SPDX-License-Identifier: BSD-3-Clause
/*
 * libFuzzer target: the decoder and all that acts on its messages, on the fake kernel. The input is
 * a series of packets from two users with two connections each: a byte that picks the connection,
 * two for the size, and the packet.
 */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/client_table.h"
#include "../fake/kernel.h"

#define USERS 2
#define CONNECTIONS 4
#define FILES 64
#define HEAD 3

static struct zen_client_table table = { .open = { FILES, true } };
static struct zen_account account[USERS];
static struct zen_session session[CONNECTIONS];
static unsigned long handles;

static void report(void)
{
	fprintf(stderr, "handles: %lu\n", handles);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	struct zen_error err;

	(void)argc;
	(void)argv;
	fake_boot("genoa-4-channels");
	table.hardware.root = getenv("PAPI_AMD_UNCORE_ROOT");
	if (zen_hardware_survey(&table.hardware, &err))
		abort();
	for (size_t i = 0; i < CONNECTIONS; i++) {
		account[i % USERS] = (struct zen_account){ .table = &table, .shared = -1 };
		session[i].account = &account[i % USERS];
	}
	return atexit(report);
}

static bool holds(const struct zen_account *user, int fd)
{
	for (size_t slot = 0; slot < user->nr_groups; slot++)
		if (user->groups[slot] && user->groups[slot]->fds[0] == fd)
			return true;
	return fd == user->shared;
}

/* The packet has a block of its own size, so that a look past its end is caught. */
static void deliver(size_t from, const uint8_t *bytes, size_t size)
{
	size_t kept = size < sizeof(struct zen_message) ? size : sizeof(struct zen_message);
	struct zen_message *message = memcpy(malloc(kept + !kept), bytes, kept);
	struct zen_answer answer = { 0 };

	if (zen_message_check(message, size, &answer.reply))
		zen_session_serve(&session[from], message, &answer);
	assert((answer.reply.outcome == ZEN_DONE) == !*answer.reply.text);
	if (answer.nr_fds) {
		assert(answer.reply.outcome == ZEN_DONE && answer.nr_fds <= ZEN_MESSAGE_CONFIGS);
		assert(holds(&account[from % USERS], *answer.fds));
		assert(!holds(&account[(from + 1) % USERS], *answer.fds));
		handles += answer.fds != &account[from % USERS].shared;
	}
	free(message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	while (size >= HEAD) {
		size_t length = data[1] | (size_t)data[2] << 8;

		length = length < size - HEAD ? length : size - HEAD;
		table.hardware.raw = data[0] & CONNECTIONS;
		fake_advance(FAKE_MS << (data[0] >> 5));
		deliver(data[0] % CONNECTIONS, data + HEAD, length);
		data += HEAD + length;
		size -= HEAD + length;
	}
	for (size_t i = 0; i < CONNECTIONS; i++)
		zen_session_close(&session[i], true);
	for (size_t i = 0; i < USERS; i++)
		zen_account_clear(&account[i]);
	assert(table.open.left == FILES && fake_stats().descriptors == 0);
	return 0;
}
