// SPDX-License-Identifier: BSD-3-Clause
#include "daemon/client_table.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HANDLE_STEP 64

_Static_assert(ZEN_MESSAGE_CONFIGS <= ZEN_MAX_COUNTERS, "a stock holds any message's group");
_Static_assert(ZEN_USER_GROUPS <= UINT16_MAX, "a loan holds any slot");

bool zen_account_charge(struct zen_account *account, size_t count, struct zen_reply *reply)
{
	return zen_quota_take(&account->ledger->open, &account->open, count) ||
	       zen_refuse(reply, ZEN_OVER_LIMIT,
			  "you hold %zu of its descriptors, and it can spare no more; count fewer "
			  "events, or have its limit on open files raised",
			  account->open);
}

static void refund(struct zen_account *account, size_t count)
{
	zen_quota_give(&account->ledger->open, &account->open, count);
}

void zen_account_clear(struct zen_account *account)
{
	if (account->shared < 0)
		return;
	close(account->shared);
	account->shared = -1;
	refund(account, 1);
}

/* The service never maps or reads this, so its pages are charged to the user who touches them. */
static bool make_shared(struct zen_account *account, struct zen_reply *reply)
{
	int fd;

	if (!zen_account_charge(account, 1, reply))
		return false;
	fd = memfd_create("papi-amd-uncore", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (fd >= 0 && !ftruncate(fd, ZEN_SHARED_BYTES) &&
	    !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)) {
		account->shared = fd;
		return true;
	}
	zen_reply_set(reply, ZEN_FAILED, "it cannot make shared memory: %s", strerror(errno));
	if (fd >= 0)
		close(fd);
	refund(account, 1);
	return false;
}

enum {
	NO_SLOT = -1,
	UNDECIDED = -2
};

/* The slot of the account's live group for @message on @instance, NO_SLOT or UNDECIDED. */
static int find_stock(struct zen_account *account, const struct zen_instance *instance,
		      const struct zen_message *message)
{
	for (size_t slot = 0; instance && slot < account->stocks; slot++) {
		struct zen_stock *stock = account->stock[slot];

		if (!stock || !zen_stock_is(stock, instance, message->config, message->count))
			continue;
		if (!zen_stock_examine(stock))
			return UNDECIDED;
		if (!stock->dead)
			return (int)slot;
	}
	return NO_SLOT;
}

static int open_stock(struct zen_account *account, const struct zen_instance *instance,
		      const struct zen_message *message, struct zen_reply *reply)
{
	uint64_t slice_ns = account->ledger->hardware.machine->pmu[instance->kind].slice_ns;
	int fd[ZEN_MESSAGE_CONFIGS];
	size_t slot = 0;

	while (slot < account->stocks && account->stock[slot])
		slot++;
	if (slot == ZEN_USER_GROUPS) {
		zen_reply_set(reply, ZEN_OVER_LIMIT,
			      "a user may have %d groups of counters; count fewer sets of events",
			      ZEN_USER_GROUPS);
		return NO_SLOT;
	}
	if (!zen_account_charge(account, message->count, reply))
		return NO_SLOT;
	if (zen_hardware_open(&account->ledger->hardware, instance, message->config, message->count,
			      fd, reply)) {
		account->stock[slot] =
			zen_stock_new(instance, message->config, fd, message->count, slice_ns);
		if (account->stock[slot]) {
			account->stocks += slot == account->stocks;
			return (int)slot;
		}
		zen_reply_set(reply, ZEN_FAILED, "it is out of memory");
	}
	refund(account, message->count);
	return NO_SLOT;
}

/* All but the first rank find their group open, and need no fresh look at the machine. */
static int get_stock(struct zen_account *account, const struct zen_message *message,
		     struct zen_reply *reply)
{
	struct zen_hardware *hardware = &account->ledger->hardware;
	struct zen_reply ignored;
	const struct zen_instance *instance =
		zen_hardware_recall(hardware, &message->instance, &ignored);
	int slot = find_stock(account, instance, message);

	if (slot == NO_SLOT) {
		instance = zen_hardware_find(hardware, &message->instance, reply);
		slot = find_stock(account, instance, message);
	}
	if (slot == UNDECIDED)
		zen_reply_set(reply, ZEN_LATER, "it cannot tell whether %s still counts",
			      message->instance.pmu);
	return slot == NO_SLOT && instance ? open_stock(account, instance, message, reply) : slot;
}

static bool add_handles(struct zen_borrower *borrower, struct zen_reply *reply)
{
	struct zen_handle *handle;

	if (borrower->handles >= ZEN_CONNECTION_HANDLES)
		return zen_refuse(reply, ZEN_OVER_LIMIT,
				  "a process may have %d loans; count fewer sets of events",
				  ZEN_CONNECTION_HANDLES);
	handle = realloc(borrower->handle, (borrower->handles + HANDLE_STEP) * sizeof(*handle));
	if (!handle)
		return zen_refuse(reply, ZEN_FAILED, "it is out of memory");
	memset(handle + borrower->handles, 0, HANDLE_STEP * sizeof(*handle));
	borrower->handle = handle;
	borrower->handles += HANDLE_STEP;
	return true;
}

static void lend(struct zen_borrower *borrower, const struct zen_message *message,
		 struct zen_answer *answer)
{
	struct zen_stock *stock;
	size_t number = 0;
	int slot;

	while (number < borrower->handles && borrower->handle[number].held)
		number++;
	if (number == borrower->handles && !add_handles(borrower, &answer->reply))
		return;
	slot = get_stock(borrower->account, message, &answer->reply);
	if (slot < 0)
		return;
	stock = borrower->account->stock[slot];
	stock->handles++;
	borrower->handle[number] = (struct zen_handle){ .slot = (uint16_t)slot, .held = true };
	answer->reply.value = (uint32_t)number;
	answer->fd = stock->fd;
	answer->fds = stock->count;
}

static int set_running(struct zen_account *account, struct zen_handle *handle, bool running)
{
	struct zen_stock *stock = account->stock[handle->slot];

	stock->runners = stock->runners - handle->running + running;
	handle->running = running;
	return zen_stock_switch(stock);
}

/*
 * The last handle's group is closed and not disabled. It stops when its descriptors are gone, and
 * until then serves a client that only lost its connection.
 */
static void end_handle(struct zen_account *account, struct zen_handle *handle, bool halt)
{
	struct zen_stock *stock = account->stock[handle->slot];

	if (!handle->held)
		return;
	if (--stock->handles == 0) {
		refund(account, stock->count);
		zen_stock_delete(stock);
		account->stock[handle->slot] = NULL;
	} else if (halt) {
		set_running(account, handle, false);
	}
	*handle = (struct zen_handle){ 0 };
}

static void run(struct zen_borrower *borrower, const struct zen_message *message,
		struct zen_reply *reply)
{
	size_t tried = 0;
	int error = 0;

	while (tried < message->count && !error)
		error = set_running(borrower->account, &borrower->handle[message->handle[tried++]],
				    true);
	if (!error)
		return;
	while (tried--)
		set_running(borrower->account, &borrower->handle[message->handle[tried]], false);
	zen_reply_set(reply, ZEN_FAILED, "it cannot enable the counters: %s", strerror(-error));
}

static bool holds_all(const struct zen_borrower *borrower, const struct zen_message *message,
		      struct zen_reply *reply)
{
	for (size_t i = 0; i < message->count; i++)
		if (message->handle[i] >= borrower->handles ||
		    !borrower->handle[message->handle[i]].held)
			return zen_refuse(reply, ZEN_MALFORMED, "this connection has no loan %u",
					  message->handle[i]);
	return true;
}

void zen_borrower_serve(struct zen_borrower *borrower, const struct zen_message *message,
			struct zen_answer *answer)
{
	struct zen_account *account = borrower->account;
	struct zen_hardware *hardware = &account->ledger->hardware;
	struct zen_reply *reply = &answer->reply;
	const struct zen_instance *instance;

	switch ((enum zen_operation)message->operation) {
	case ZEN_OP_SHARE:
		answer->fd = &account->shared;
		answer->fds = account->shared >= 0 || make_shared(account, reply);
		break;
	case ZEN_OP_PROBE:
		instance = zen_hardware_find(hardware, &message->instance, reply);
		if (instance)
			zen_hardware_probe(hardware, instance, message->count, reply);
		break;
	case ZEN_OP_OPEN:
		lend(borrower, message, answer);
		break;
	case ZEN_OP_ENABLE:
		if (holds_all(borrower, message, reply))
			run(borrower, message, reply);
		break;
	case ZEN_OP_DISABLE:
		if (holds_all(borrower, message, reply))
			for (size_t i = 0; i < message->count; i++)
				set_running(account, &borrower->handle[message->handle[i]], false);
		break;
	case ZEN_OP_RELEASE:
		if (holds_all(borrower, message, reply))
			for (size_t i = 0; i < message->count; i++)
				end_handle(account, &borrower->handle[message->handle[i]], true);
		break;
	}
}

void zen_borrower_undo(struct zen_borrower *borrower, const struct zen_message *message,
		       const struct zen_answer *answer)
{
	if (answer->fds && message->operation == ZEN_OP_OPEN)
		end_handle(borrower->account, &borrower->handle[answer->reply.value], true);
}

void zen_borrower_leave(struct zen_borrower *borrower, bool halt)
{
	while (borrower->handles)
		end_handle(borrower->account, &borrower->handle[--borrower->handles], halt);
	free(borrower->handle);
	borrower->handle = NULL;
}
