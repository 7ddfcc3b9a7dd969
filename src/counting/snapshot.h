/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A snapshot is one reading of each of a set's groups. Each reading interrupts a CPU, so threads
 * and ranks that ask for the same groups together share a snapshot. That costs no exactness: one
 * serves only those who asked before it began.
 *
 * Taking one is no cancellation point, takes no lock, allocates nothing, and may be cut short.
 */
#ifndef ZEN_COUNTING_SNAPSHOT_H
#define ZEN_COUNTING_SNAPSHOT_H

#include "counting/group.h"

/* What read() gives for a group's leader. An interval has differences, and causes for the nr. */
struct zen_reading {
	union {
		uint64_t nr; /* of its members; 0 if the read failed */
		uint64_t causes;
	};
	uint64_t enabled, running;
	uint64_t value[];
};

#define ZEN_READING_WORDS(nr) \
	((unsigned)(sizeof(struct zen_reading) / sizeof(uint64_t) + (size_t)(nr)))

static inline struct zen_reading *zen_reading_at(uint64_t *words, size_t at)
{
	return (struct zen_reading *)(words + at);
}

struct zen_snapshot {
	struct zen_group **groups;
	size_t nr_groups;
	uint64_t *words; /* their readings, one after another */
	size_t nr_words;
	uint64_t began, ended; /* every reading was taken between these */

	struct zen_cache_entry *entry; /* in the shared read cache; NULL to read alone */
	uint64_t key;
	bool hurried; /* it has interrupted one that may be the leader, so it waits for nobody */
};

/* Lets it be shared with all who have the same groups and the same @cache, unless that is NULL. */
void zen_snapshot_share(struct zen_snapshot *snapshot, void *cache);

void zen_snapshot_take(struct zen_snapshot *snapshot);

#endif
