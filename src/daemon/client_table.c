// SPDX-License-Identifier: BSD-3-Clause
#include "daemon/client_table.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HANDLE_STEP 64

_Static_assert(ZEN_MESSAGE_CONFIGS <= ZEN_MAX_COUNTERS, "any message's group can be cached");
_Static_assert(ZEN_USER_GROUPS <= UINT16_MAX, "a handle holds any slot");

bool zen_account_charge(struct zen_account *account, size_t count, struct zen_reply *reply)
{
	if (zen_quota_take(&account->table->open, &account->open, count))
		return true;
	return zen_refuse(reply, ZEN_OVER_LIMIT,
			  "you hold %zu of its descriptors, and it can spare no more; count fewer "
			  "events, or have its limit on open files raised",
			  account->open);
}

void zen_account_refund(struct zen_account *account, size_t count)
{
	zen_quota_give(&account->table->open, &account->open, count);
}

void zen_account_clear(struct zen_account *account)
{
	if (account->shared < 0)
		return;
	close(account->shared);
	account->shared = -1;
	zen_account_refund(account, 1);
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
	zen_account_refund(account, 1);
	return false;
}

enum {
	NO_SLOT = -1,
	UNDECIDED = -2
};

/* The slot of the account's live group for @message on @instance, NO_SLOT or UNDECIDED. */
static int find_group(struct zen_account *account, const struct zen_instance *instance,
		      const struct zen_message *message)
{
	for (size_t slot = 0; instance && slot < account->nr_groups; slot++) {
		struct zen_cached_group *group = account->groups[slot];

		if (!group ||
		    !zen_cached_group_matches(group, instance, message->configs, message->count))
			continue;
		if (!zen_cached_group_verify(group))
			return UNDECIDED;
		if (!group->dead)
			return (int)slot;
	}
	return NO_SLOT;
}

static int open_group(struct zen_account *account, const struct zen_instance *instance,
		      const struct zen_message *message, struct zen_reply *reply)
{
	uint64_t slice_ns = account->table->hardware.machine->pmu[instance->kind].slice_ns;
	int fds[ZEN_MESSAGE_CONFIGS];
	size_t slot = 0;

	while (slot < account->nr_groups && account->groups[slot])
		slot++;
	if (slot == ZEN_USER_GROUPS) {
		zen_reply_set(reply, ZEN_OVER_LIMIT,
			      "a user may have %d groups of counters; count fewer sets of events",
			      ZEN_USER_GROUPS);
		return NO_SLOT;
	}
	if (!zen_account_charge(account, message->count, reply))
		return NO_SLOT;
	if (zen_hardware_open(&account->table->hardware, instance, message->configs, message->count,
			      fds, reply)) {
		account->groups[slot] = zen_cached_group_new(instance, message->configs, fds,
							     message->count, slice_ns);
		if (account->groups[slot]) {
			account->nr_groups += slot == account->nr_groups;
			return (int)slot;
		}
		zen_reply_set(reply, ZEN_FAILED, "it is out of memory");
	}
	zen_account_refund(account, message->count);
	return NO_SLOT;
}

/* All but the first rank find their group open, and need no fresh look at the machine. */
static int get_group(struct zen_account *account, const struct zen_message *message,
		     struct zen_reply *reply)
{
	struct zen_hardware *hardware = &account->table->hardware;
	struct zen_reply ignored;
	const struct zen_instance *instance =
		zen_hardware_recall(hardware, &message->instance, &ignored);
	int slot = find_group(account, instance, message);

	if (slot == NO_SLOT) {
		instance = zen_hardware_find(hardware, &message->instance, reply);
		slot = find_group(account, instance, message);
	}
	if (slot == UNDECIDED)
		zen_reply_set(reply, ZEN_LATER, "it cannot tell whether %s still counts",
			      message->instance.pmu);
	return slot == NO_SLOT && instance ? open_group(account, instance, message, reply) : slot;
}

static bool add_handles(struct zen_session *session, struct zen_reply *reply)
{
	struct zen_handle *handles;

	if (session->nr_handles >= ZEN_CONNECTION_HANDLES)
		return zen_refuse(reply, ZEN_OVER_LIMIT,
				  "a process may have %d handles; count fewer sets of events",
				  ZEN_CONNECTION_HANDLES);
	handles = realloc(session->handles, (session->nr_handles + HANDLE_STEP) * sizeof(*handles));
	if (!handles)
		return zen_refuse(reply, ZEN_FAILED, "it is out of memory");
	memset(handles + session->nr_handles, 0, HANDLE_STEP * sizeof(*handles));
	session->handles = handles;
	session->nr_handles += HANDLE_STEP;
	return true;
}

static void open_handle(struct zen_session *session, const struct zen_message *message,
			struct zen_answer *answer)
{
	struct zen_cached_group *group;
	size_t number = 0;
	int slot;

	while (number < session->nr_handles && session->handles[number].held)
		number++;
	if (number == session->nr_handles && !add_handles(session, &answer->reply))
		return;
	slot = get_group(session->account, message, &answer->reply);
	if (slot < 0)
		return;
	group = session->account->groups[slot];
	group->nr_handles++;
	session->handles[number] = (struct zen_handle){ .slot = (uint16_t)slot, .held = true };
	answer->reply.value = (uint32_t)number;
	answer->fds = group->fds;
	answer->nr_fds = group->nr;
}

static int set_enabled(struct zen_account *account, struct zen_handle *handle, bool on)
{
	struct zen_cached_group *group = account->groups[handle->slot];

	group->nr_enabled = group->nr_enabled - handle->enabled + on;
	handle->enabled = on;
	return zen_cached_group_sync(group);
}

/*
 * The last handle's group is closed and not disabled. It stops when its descriptors are gone, and
 * until then serves a client that only lost its connection.
 */
static void release_handle(struct zen_account *account, struct zen_handle *handle, bool disable)
{
	struct zen_cached_group *group = account->groups[handle->slot];

	if (!handle->held)
		return;
	if (--group->nr_handles == 0) {
		zen_account_refund(account, group->nr);
		zen_cached_group_delete(group);
		account->groups[handle->slot] = NULL;
	} else if (disable) {
		set_enabled(account, handle, false);
	}
	*handle = (struct zen_handle){ 0 };
}

static void enable_all(struct zen_session *session, const struct zen_message *message,
		       struct zen_reply *reply)
{
	size_t tried = 0;
	int error = 0;

	while (tried < message->count && !error)
		error = set_enabled(session->account, &session->handles[message->handles[tried++]],
				    true);
	if (!error)
		return;
	while (tried--)
		set_enabled(session->account, &session->handles[message->handles[tried]], false);
	zen_reply_set(reply, ZEN_FAILED, "it cannot enable the counters: %s", strerror(-error));
}

static bool holds_all(const struct zen_session *session, const struct zen_message *message,
		      struct zen_reply *reply)
{
	for (size_t i = 0; i < message->count; i++)
		if (message->handles[i] >= session->nr_handles ||
		    !session->handles[message->handles[i]].held)
			return zen_refuse(reply, ZEN_MALFORMED, "this connection has no handle %u",
					  message->handles[i]);
	return true;
}

void zen_session_serve(struct zen_session *session, const struct zen_message *message,
		       struct zen_answer *answer)
{
	struct zen_account *account = session->account;
	struct zen_hardware *hardware = &account->table->hardware;
	struct zen_reply *reply = &answer->reply;
	const struct zen_instance *instance;

	switch ((enum zen_operation)message->operation) {
	case ZEN_OP_SHARE:
		answer->fds = &account->shared;
		answer->nr_fds = account->shared >= 0 || make_shared(account, reply);
		break;
	case ZEN_OP_PROBE:
		instance = zen_hardware_find(hardware, &message->instance, reply);
		if (instance)
			zen_hardware_probe(hardware, instance, message->count, reply);
		break;
	case ZEN_OP_OPEN:
		open_handle(session, message, answer);
		break;
	case ZEN_OP_ENABLE:
		if (holds_all(session, message, reply))
			enable_all(session, message, reply);
		break;
	case ZEN_OP_DISABLE:
		if (holds_all(session, message, reply))
			for (size_t i = 0; i < message->count; i++)
				set_enabled(account, &session->handles[message->handles[i]], false);
		break;
	case ZEN_OP_RELEASE:
		if (holds_all(session, message, reply))
			for (size_t i = 0; i < message->count; i++)
				release_handle(account, &session->handles[message->handles[i]],
					       true);
		break;
	}
}

void zen_session_undo(struct zen_session *session, const struct zen_message *message,
		      const struct zen_answer *answer)
{
	if (answer->nr_fds && message->operation == ZEN_OP_OPEN)
		release_handle(session->account, &session->handles[answer->reply.value], true);
}

void zen_session_close(struct zen_session *session, bool disable)
{
	while (session->nr_handles)
		release_handle(session->account, &session->handles[--session->nr_handles], disable);
	free(session->handles);
	session->handles = NULL;
}
