// SPDX-License-Identifier: BSD-3-Clause
/*
 * Snapshots in a slot are numbered as they begin. Whoever finds the slot idle leads the next one,
 * and the rest wait for one with a higher number than the slot had when they asked.
 *
 * Any process may be stopped or killed at any instruction, so nobody owns a slot. A leader that
 * stalls is replaced, and may later write over its successor's words. A checksum shows that, and
 * ties the words to their number, so the worst that can happen is a read of one's own.
 */
#include "counting/snapshot.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "backend/protocol.h"

#define SLOT_BYTES 16384
#define SLOTS (ZEN_SHARED_BYTES / SLOT_BYTES)
#define LAYOUT 1 /* part of each key. A new layout must also take other slots, or another board */

#define STALL_NS NS_PER_MS
#define MOST_WAITS 1000

#define BUSY 1u
#define number_of(state) ((state) >> 1)

struct zen_slot {
	_Atomic uint64_t state;	   /* the latest snapshot's number, and BUSY */
	_Atomic uint64_t key;	   /* its groups */
	_Atomic uint64_t progress; /* changes with each group that is read */
	_Atomic uint64_t wanted;   /* the highest number that anyone has waited for */
	_Atomic uint32_t bell;	   /* the futex */

	/* The last snapshot that was published. */
	_Atomic uint64_t number, checksum, word[];
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 29;
}

void zen_snapshot_share(struct zen_snapshot *snapshot, void *board)
{
	snapshot->key = LAYOUT;
	for (size_t i = 0; i < snapshot->groups; i++)
		snapshot->key = mix(snapshot->key, snapshot->group[i]->member[0].id);
	if (board && sizeof(struct zen_slot) + snapshot->words * sizeof(uint64_t) <= SLOT_BYTES)
		snapshot->slot = (void *)((char *)board + snapshot->key % SLOTS * SLOT_BYTES);
}

/* Returns whether every group answered in full. */
static bool read_groups(const struct zen_snapshot *snapshot, _Atomic uint64_t *progress)
{
	uint64_t *word = snapshot->word, step = zen_peek(*progress);
	bool whole = true;

	for (size_t i = 0; i < snapshot->groups; i++) {
		const struct zen_group *group = snapshot->group[i];
		size_t words = ZEN_WORD_VALUES + group->count, size = words * sizeof(*word);

		if (syscall(SYS_read, zen_peek(group->leader), word, size) != (long)size ||
		    word[ZEN_WORD_COUNT] != group->count) {
			word[ZEN_WORD_COUNT] = 0;
			whole = false;
		}
		word += words;
		zen_poke(*progress, ++step);
	}
	return whole;
}

static uint64_t checksum(const struct zen_snapshot *snapshot, uint64_t number)
{
	uint64_t sum = mix(snapshot->key, number);

	for (size_t i = 0; i < snapshot->words; i++)
		sum = mix(sum, snapshot->word[i]);
	return sum;
}

static void publish(const struct zen_snapshot *snapshot, uint64_t number)
{
	struct zen_slot *slot = snapshot->slot;

	for (size_t i = 0; i < snapshot->words; i++)
		zen_poke(slot->word[i], snapshot->word[i]);
	zen_poke(slot->checksum, checksum(snapshot, number));
	slot->number = number;
}

/* Takes the published snapshot, if it is whole, ours, and began after number @asked. */
static bool copy(const struct zen_snapshot *snapshot, uint64_t asked)
{
	struct zen_slot *slot = snapshot->slot;
	uint64_t number = slot->number;

	if (number <= asked)
		return false;
	for (size_t i = 0; i < snapshot->words; i++)
		snapshot->word[i] = zen_peek(slot->word[i]);
	return zen_peek(slot->checksum) == checksum(snapshot, number);
}

/* After the slot's state has been changed to @state. A lone reader writes nothing more to it. */
static void finish_leading(const struct zen_snapshot *snapshot, uint64_t state, bool whole)
{
	struct zen_slot *slot = snapshot->slot;
	uint64_t number = number_of(state);

	if (whole && slot->wanted >= number && slot->state == state)
		publish(snapshot, number);
	if (atomic_compare_exchange_strong(&slot->state, &state, state - BUSY) &&
	    slot->wanted >= number) {
		slot->bell++;
		syscall(SYS_futex, &slot->bell, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
	}
}

/* Sleeps until the slot leaves @state, or for STALL_NS. Returns false if its leader has stalled. */
static bool await(struct zen_slot *slot, uint64_t state, uint64_t number)
{
	struct timespec patience = timespec_of(STALL_NS);
	uint64_t wanted = slot->wanted, progress = zen_peek(slot->progress);
	uint32_t bell = slot->bell;

	while (wanted < number && !atomic_compare_exchange_weak(&slot->wanted, &wanted, number))
		;
	return slot->state != state ||
	       syscall(SYS_futex, &slot->bell, FUTEX_WAIT, bell, &patience, NULL, 0) == 0 ||
	       errno == EAGAIN || errno == EINTR || zen_peek(slot->progress) != progress;
}

enum role {
	ALONE,
	LEADER,
	SERVED,
};

static enum role find_role(const struct zen_snapshot *snapshot, uint64_t *led)
{
	struct zen_slot *slot = snapshot->slot;
	uint64_t state = slot->state, asked = number_of(state);

	for (int waits = 0; waits < MOST_WAITS; waits++, state = slot->state) {
		uint64_t number = number_of(state);

		if (number > asked && copy(snapshot, asked))
			return SERVED;
		if (state & BUSY && !snapshot->hurried && zen_peek(slot->key) == snapshot->key &&
		    await(slot, state, number > asked ? number : number + 1))
			continue;
		*led = (state | BUSY) + 2;
		zen_poke(slot->key, snapshot->key);
		if (atomic_compare_exchange_strong(&slot->state, &state, *led))
			return LEADER;
	}
	return ALONE;
}

void zen_snapshot_take(struct zen_snapshot *snapshot)
{
	_Atomic uint64_t unwatched = 0;
	uint64_t led = 0;
	enum role role;

	snapshot->began = zen_now();
	role = snapshot->slot ? find_role(snapshot, &led) : ALONE;
	if (role != SERVED) {
		bool whole = read_groups(snapshot,
					 role == LEADER ? &snapshot->slot->progress : &unwatched);

		if (role == LEADER)
			finish_leading(snapshot, led, whole);
	}
	snapshot->ended = zen_now();
}
