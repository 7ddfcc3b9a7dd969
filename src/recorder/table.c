// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/table.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PATIENCE_NS NS_PER_S
#define GOLDEN UINT64_C(0x9e3779b97f4a7c15)

static const char folded_text[] = "(past the limits)";

static struct table *map(int id)
{
	struct table *table = shmat(id, NULL, 0);

	if ((intptr_t)table == -1)
		return NULL;
	madvise(table, sizeof(*table), MADV_DONTDUMP);
	return table;
}

/*
 * System V memory needs no descriptor and no file, and cannot be truncated. Linux lets a removed
 * segment be attached for as long as it has a user; see shmop(2).
 */
/* The kernel releases it when the calling thread is killed, or calls exec. */
static void hold_while_alive(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t robust;

	pthread_mutexattr_init(&robust);
	pthread_mutexattr_setpshared(&robust, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(mutex, &robust);
	pthread_mutex_lock(mutex);
}

struct table *table_create(char address[TABLE_ADDRESS_MAX])
{
	int id = shmget(IPC_PRIVATE, sizeof(struct table), SHM_NORESERVE | 0600);
	struct table *table = id < 0 ? NULL : map(id);
	int error = errno;

	if (id >= 0)
		shmctl(id, IPC_RMID, NULL);
	if (!table) {
		errno = error;
		return NULL;
	}
	if (getentropy(&table->key, sizeof(table->key)) ||
	    getentropy(table->secret, sizeof(table->secret))) {
		table_detach(table);
		return NULL;
	}
	hold_while_alive(&table->collector);
	table->nr_names = FIRST_NAME;
	table->nr_paths = FIRST_PATH;
	table->arena_used = 1;
	snprintf(address, TABLE_ADDRESS_MAX, "%x:%" PRIx64, id, table->key);
	return table;
}

struct table *table_attach(const char *variable, uint32_t *rank)
{
	struct shmid_ds segment;
	struct table *table;
	uint64_t key;
	char *rest;
	int id = (int)strtol(variable, &rest, 16);

	if (*rest != ':')
		return NULL;
	key = strtoull(rest + 1, &rest, 16);
	if (*rest != ':' || shmctl(id, IPC_STAT, &segment) || segment.shm_segsz != sizeof(*table))
		return NULL;
	*rank = (uint32_t)strtoul(rest + 1, NULL, 10);
	table = map(id);
	if (table && table->key != key) {
		table_detach(table);
		return NULL;
	}
	return table;
}

void table_destroy(struct table *table)
{
	pthread_mutex_unlock(&table->collector);
	table_detach(table);
}

void table_detach(struct table *table)
{
	shmdt(table);
}

/* Takes @amount of something, and returns where that starts; or @limit if too little is left. */
static uint32_t take(atomic_uint *used, uint32_t amount, uint32_t limit)
{
	uint32_t start = zen_peek(*used);

	do {
		if (start > limit - amount)
			return limit;
	} while (!atomic_compare_exchange_weak(used, &start, start + amount));
	return start;
}

static uint32_t hash_text(const char *text, size_t length)
{
	uint64_t hash = length, word;

	for (; length >= sizeof(word); length -= sizeof(word), text += sizeof(word)) {
		memcpy(&word, text, sizeof(word));
		hash = ((hash ^ word) * GOLDEN) ^ hash >> 29;
	}
	for (word = 0; length; length--)
		word = word << CHAR_BIT | (unsigned char)*text++;
	return (uint32_t)((hash ^ word) * GOLDEN >> 32);
}

static uint32_t bucket_of(const struct link *link, uint32_t nr_buckets)
{
	return (uint32_t)(((uint64_t)link->key[0] << 20 ^ link->key[1]) * GOLDEN >> 40) %
	       nr_buckets;
}

static bool same_key(const struct link *a, const struct link *b)
{
	return a->key[0] == b->key[0] && a->key[1] == b->key[1];
}

/* In both tables, a thread that loses a race to add an entry wastes its own copy. */
uint32_t table_name(struct table *table, const char *text, unsigned flags)
{
	size_t length = strnlen(text, MAX_NAME_LENGTH);
	struct link link = { .key = { hash_text(text, length), flags } };
	atomic_uint *bucket = &table->name_buckets[bucket_of(&link, MAX_NAMES)];
	uint32_t added = NAME_NONE;

	link.next = atomic_load_explicit(bucket, memory_order_acquire);
	do {
		for (uint32_t id = link.next; id; id = table->names[id].link.next)
			if (same_key(&table->names[id].link, &link) &&
			    strncmp(table_text(table, id), text, MAX_NAME_LENGTH) == 0)
				return id;
		if (!added) {
			uint32_t at = take(&table->text_used, (uint32_t)length + 1, TEXT_BYTES);

			added = at < TEXT_BYTES ? take(&table->nr_names, 1, MAX_NAMES) : MAX_NAMES;
			if (added == MAX_NAMES)
				return NAME_FOLDED;
			memcpy(&table->text[at], text, length);
			table->names[added].text = at;
		}
		table->names[added].link = link;
	} while (!atomic_compare_exchange_strong(bucket, &link.next, added));
	return added;
}

const char *table_text(const struct table *table, uint32_t name)
{
	if (name < FIRST_NAME)
		return name == NAME_FOLDED ? folded_text : "";
	return &table->text[MIN(table->names[name].text, TEXT_BYTES)];
}

uint32_t table_path(struct table *table, uint32_t parent, uint32_t name)
{
	struct link link = { .key = { parent, name } };
	atomic_uint *bucket = &table->path_buckets[bucket_of(&link, MAX_PATHS)];
	uint32_t added = PATH_ROOT;

	if (parent >= MAX_PATHS || name == NAME_FOLDED)
		return parent | MAX_PATHS;
	link.next = atomic_load_explicit(bucket, memory_order_acquire);
	do {
		for (uint32_t id = link.next; id; id = table->paths[id].link.next)
			if (same_key(&table->paths[id].link, &link))
				return id;
		if (!added) {
			table->names[name].state |= NAME_BEGUN;
			added = take(&table->nr_paths, 1, MAX_PATHS);
			if (added == MAX_PATHS)
				return parent | MAX_PATHS;
		}
		table->paths[added].link = link;
	} while (!atomic_compare_exchange_strong(bucket, &link.next, added));
	return added;
}

/* A stray write by the program must not send the collector round in a circle. */
uint32_t path_parent(const struct table *table, uint32_t path)
{
	uint32_t parent = path >= MAX_PATHS ? path - MAX_PATHS : table->paths[path].link.key[0];

	return parent < path ? parent : PATH_ROOT;
}

uint32_t path_name(const struct table *table, uint32_t path)
{
	return path >= MAX_PATHS ? NAME_FOLDED : table->paths[path].link.key[1] % MAX_NAMES;
}

uint32_t path_common(const struct table *table, uint32_t a, uint32_t b)
{
	while (a != b) {
		if (a > b)
			a = path_parent(table, a);
		else
			b = path_parent(table, b);
	}
	return a;
}

static struct slot *find_free_slot(struct table *table)
{
	for (uint32_t i = 0; i < MAX_SLOTS; i++) {
		unsigned char state = SLOT_FREE;
		uint32_t nr_slots;

		if (zen_peek(table->slot_states[i]) != SLOT_FREE ||
		    !atomic_compare_exchange_strong(&table->slot_states[i], &state, SLOT_CLAIMED))
			continue;
		nr_slots = table->nr_slots;
		while (nr_slots <= i &&
		       !atomic_compare_exchange_weak(&table->nr_slots, &nr_slots, i + 1))
			;
		return &table->slots[i];
	}
	return NULL;
}

/* The cells go on from the last thread's sums. */
struct slot *slot_claim(struct table *table)
{
	struct slot *slot = find_free_slot(table);

	if (!slot)
		return NULL;
	if (!slot_page(table, slot, 0) && !slot_add_page(table, slot, 0)) {
		table->slot_states[slot - table->slots] = SLOT_FREE;
		return NULL;
	}
	memset(slot, 0, offsetof(struct slot, dirty));
	hold_while_alive(&slot->alive);
	slot->serial = ++table->nr_serials;
	slot->path = PATH_FOLLOW;
	return slot;
}

void slot_publish(struct table *table, struct slot *slot)
{
	slot->since = slot->began = table_now();
	table->slot_states[slot - table->slots] = SLOT_LIVE;
}

struct slot *slot_of(struct table *table, struct thread_id id)
{
	struct slot *slot = &table->slots[id.slot % MAX_SLOTS];

	if (!id.serial || table->slot_states[id.slot % MAX_SLOTS] != SLOT_LIVE)
		return NULL;
	return slot->serial == id.serial ? slot : NULL;
}

static uint32_t page_words(const struct table *table)
{
	return (uint32_t)(1 + CELLS_PER_PAGE * cell_words(table));
}

struct page *slot_page(struct table *table, struct slot *slot, uint32_t index)
{
	uint32_t at = atomic_load_explicit(&slot->pages[index], memory_order_acquire);

	return at && at <= ARENA_WORDS - page_words(table) ? (struct page *)&table->arena[at]
							   : NULL;
}

struct page *slot_add_page(struct table *table, struct slot *slot, uint32_t index)
{
	slot->pages[index] = take(&table->arena_used, page_words(table), ARENA_WORDS);
	return slot_page(table, slot, index);
}

static void futex_wait(atomic_uint *word, uint32_t value, uint64_t ns)
{
	struct timespec timeout = timespec_of(ns);

	syscall(SYS_futex, word, FUTEX_WAIT, value, &timeout, NULL, 0);
}

static void futex_wake(atomic_uint *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

bool table_has_collector(struct table *table)
{
	int error = pthread_mutex_trylock(&table->collector);

	if (error != EBUSY)
		table->given_up = true;
	if (!error || error == EOWNERDEAD)
		pthread_mutex_unlock(&table->collector);
	return !table_is_stalled(table);
}

bool table_is_stalled(const struct table *table)
{
	return zen_peek(table->given_up);
}

uint32_t table_ask(struct table *table)
{
	uint32_t number = ++table->asked;

	futex_wake(&table->asked);
	return number;
}

void table_wait(struct table *table, uint32_t number)
{
	uint64_t deadline = table_now() + PATIENCE_NS;

	for (uint32_t served; (int32_t)(number - (served = table->served)) > 0;) {
		uint64_t now = table_now();

		if (now >= deadline || table_is_stalled(table)) {
			table->given_up = true;
			table_ask(table);
			return;
		}
		futex_wait(&table->served, served, deadline - now);
	}
}

void table_await_request(struct table *table, uint64_t ns)
{
	futex_wait(&table->asked, table->served, ns);
}

void table_serve(struct table *table, uint32_t number)
{
	table->given_up = false;
	if (atomic_exchange(&table->served, number) != number)
		futex_wake(&table->served);
}
