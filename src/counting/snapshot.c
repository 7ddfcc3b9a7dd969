// SPDX-License-Identifier: BSD-3-Clause
/*
 * Snapshots in an entry of the shared read cache are numbered as they begin. Whoever finds the
 * entry idle leads the next one, and the rest wait for one with a higher number than the entry had
 * when they asked.
 *
 * Any process may be stopped or killed at any instruction, so nobody owns an entry. A leader that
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

#define ENTRY_BYTES 16384
#define NR_ENTRIES (ZEN_SHARED_BYTES / ENTRY_BYTES)
#define LAYOUT 1 /* part of each key. A new layout must also take other entries */

#define STALL_NS NS_PER_MS
#define MOST_WAITS 1000

#define BUSY 1u
#define number_of(state) ((state) >> 1)

struct zen_cache_entry {
	_Atomic uint64_t state;	   /* the latest snapshot's number, and BUSY */
	_Atomic uint64_t key;	   /* its groups */
	_Atomic uint64_t progress; /* changes with each group that is read */
	_Atomic uint64_t wanted;   /* the highest number that anyone has waited for */
	_Atomic uint32_t bell;	   /* the futex */

	/* The last snapshot that was published. */
	_Atomic uint64_t number, checksum, words[];
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 29;
}

void zen_snapshot_share(struct zen_snapshot *snapshot, void *cache)
{
	snapshot->key = LAYOUT;
	for (size_t i = 0; i < snapshot->nr_groups; i++)
		snapshot->key = mix(snapshot->key, snapshot->groups[i]->members[0].id);
	if (cache &&
	    sizeof(struct zen_cache_entry) + snapshot->nr_words * sizeof(uint64_t) <= ENTRY_BYTES)
		snapshot->entry =
			(void *)((char *)cache + snapshot->key % NR_ENTRIES * ENTRY_BYTES);
}

/* Returns whether every group answered in full. */
static bool read_groups(const struct zen_snapshot *snapshot, _Atomic uint64_t *progress)
{
	uint64_t step = zen_peek(*progress);
	bool whole = true;

	for (size_t i = 0, at = 0; i < snapshot->nr_groups; i++) {
		const struct zen_group *group = snapshot->groups[i];
		struct zen_reading *reading = zen_reading_at(snapshot->words, at);
		size_t size = ZEN_READING_WORDS(group->nr) * sizeof(uint64_t);

		if (syscall(SYS_read, zen_peek(group->leader), reading, size) != (long)size ||
		    reading->nr != group->nr) {
			reading->nr = 0;
			whole = false;
		}
		at += ZEN_READING_WORDS(group->nr);
		zen_poke(*progress, ++step);
	}
	return whole;
}

static uint64_t checksum(const struct zen_snapshot *snapshot, uint64_t number)
{
	uint64_t sum = mix(snapshot->key, number);

	for (size_t i = 0; i < snapshot->nr_words; i++)
		sum = mix(sum, snapshot->words[i]);
	return sum;
}

static void publish(const struct zen_snapshot *snapshot, uint64_t number)
{
	struct zen_cache_entry *entry = snapshot->entry;

	for (size_t i = 0; i < snapshot->nr_words; i++)
		zen_poke(entry->words[i], snapshot->words[i]);
	zen_poke(entry->checksum, checksum(snapshot, number));
	entry->number = number;
}

/* Takes the published snapshot, if it is whole, ours, and began after number @asked. */
static bool copy(const struct zen_snapshot *snapshot, uint64_t asked)
{
	struct zen_cache_entry *entry = snapshot->entry;
	uint64_t number = entry->number;

	if (number <= asked)
		return false;
	for (size_t i = 0; i < snapshot->nr_words; i++)
		snapshot->words[i] = zen_peek(entry->words[i]);
	return zen_peek(entry->checksum) == checksum(snapshot, number);
}

/* After the entry's state has been changed to @state. A lone reader writes nothing more to it. */
static void finish_leading(const struct zen_snapshot *snapshot, uint64_t state, bool whole)
{
	struct zen_cache_entry *entry = snapshot->entry;
	uint64_t number = number_of(state);

	if (whole && entry->wanted >= number && entry->state == state)
		publish(snapshot, number);
	if (atomic_compare_exchange_strong(&entry->state, &state, state - BUSY) &&
	    entry->wanted >= number) {
		entry->bell++;
		syscall(SYS_futex, &entry->bell, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
	}
}

/* Sleeps until the entry leaves @state, or for STALL_NS. Returns false if its leader has stalled.
 */
static bool await(struct zen_cache_entry *entry, uint64_t state, uint64_t number)
{
	struct timespec patience = timespec_of(STALL_NS);
	uint64_t wanted = entry->wanted, progress = zen_peek(entry->progress);
	uint32_t bell = entry->bell;

	while (wanted < number && !atomic_compare_exchange_weak(&entry->wanted, &wanted, number))
		;
	return entry->state != state ||
	       syscall(SYS_futex, &entry->bell, FUTEX_WAIT, bell, &patience, NULL, 0) == 0 ||
	       errno == EAGAIN || errno == EINTR || zen_peek(entry->progress) != progress;
}

enum role {
	ALONE,
	LEADER,
	SERVED,
};

static enum role find_role(const struct zen_snapshot *snapshot, uint64_t *led)
{
	struct zen_cache_entry *entry = snapshot->entry;
	uint64_t state = entry->state, asked = number_of(state);

	for (int waits = 0; waits < MOST_WAITS; waits++, state = entry->state) {
		uint64_t number = number_of(state);

		if (number > asked && copy(snapshot, asked))
			return SERVED;
		if (state & BUSY && !snapshot->hurried && zen_peek(entry->key) == snapshot->key &&
		    await(entry, state, number > asked ? number : number + 1))
			continue;
		*led = (state | BUSY) + 2;
		zen_poke(entry->key, snapshot->key);
		if (atomic_compare_exchange_strong(&entry->state, &state, *led))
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
	role = snapshot->entry ? find_role(snapshot, &led) : ALONE;
	if (role != SERVED) {
		bool whole = read_groups(snapshot,
					 role == LEADER ? &snapshot->entry->progress : &unwatched);

		if (role == LEADER)
			finish_leading(snapshot, led, whole);
	}
	snapshot->ended = zen_now();
}
