// SPDX-License-Identifier: BSD-3-Clause
#include "job/region_cells.h"

#include <string.h>
#include <sys/param.h>

#define SNAPSHOT_TRIES 200

#define for_each_bit(bit, word)                                                                  \
	for (uint64_t left_ = (word), bit; left_ && (bit = (uint64_t)__builtin_ctzll(left_), 1); \
	     left_ &= left_ - 1)

static void copy_cell(struct cell_sums *sums, const struct cell *cell, const struct table *table)
{
	const _Atomic uint64_t *from = &cell->calls;
	uint64_t words[sizeof(*sums) / sizeof(uint64_t)];

	for (size_t i = 0; i < cell_words(table); i++)
		words[i] = zen_peek(from[i]);
	memcpy(sums, words, cell_words(table) * sizeof(*words));
}

static struct cell *cell_of(struct cell_reader *reader, struct slot *slot, uint32_t path)
{
	struct page *page = slot_page(reader->table, slot, path / CELLS_PER_PAGE);

	return page ? page_cell(reader->table, page, path) : NULL;
}

static struct cell_sums *taken_of(struct cell_reader *reader, const struct cell *cell)
{
	return (struct cell_sums *)&reader->taken[(const uint64_t *)cell - reader->table->arena];
}

void cells_snapshot(struct cell_reader *reader, struct slot *slot, bool dead,
		    struct snapshot *snapshot)
{
	snapshot->slot = slot;
	snapshot->whole = false;
	for (unsigned i = 0; i < SNAPSHOT_TRIES && !snapshot->whole; i++) {
		const struct cell *cell;

		snapshot->sequence = slot->sequence;
		snapshot->path = zen_peek(slot->path) % NR_PATH_IDS;
		snapshot->counting = zen_peek(slot->counting);
		snapshot->waiting = zen_peek(slot->waiting);
		snapshot->since = zen_peek(slot->since);
		snapshot->now = dead ? slot->ended : table_now();
		for (unsigned t = 0; t < nr_perf_counts(reader->table); t++)
			snapshot->counts[t] = zen_peek(slot->counts[t]);
		cell = cell_of(reader, slot, snapshot->path);
		if (cell)
			copy_cell(&snapshot->sums, cell, reader->table);
		atomic_thread_fence(memory_order_acquire);
		snapshot->whole = cell && snapshot->sequence % 2 == 0 &&
				  snapshot->sequence == zen_peek(slot->sequence);
	}
}

static uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

void snapshot_close_segment(struct snapshot *snapshot, const uint64_t *counts, unsigned nr_counts)
{
	uint64_t ns = excess(snapshot->now, snapshot->since);

	snapshot->sums.ns += ns;
	if (!snapshot->counting)
		return;
	snapshot->sums.counted_ns += ns;
	for (unsigned t = 0; counts && t < nr_counts; t++)
		snapshot->sums.counts[t] += excess(counts[t], snapshot->counts[t]);
}

/* What has been taken may be ahead of a cell, by a segment that had not ended. */
static double take(uint64_t *taken, uint64_t now)
{
	uint64_t added = excess(now, *taken);

	*taken += added;
	return (double)added;
}

static void take_cell(struct cell_reader *reader, struct path_deltas *deltas, uint32_t path,
		      const struct snapshot *snapshot)
{
	const struct cell *cell = cell_of(reader, snapshot->slot, path);
	bool present = path == snapshot->path && !snapshot->waiting;
	struct path_delta delta = { .path = path, .common = path };
	struct cell_sums now, *taken;
	bool any = false;
	double nr_segments;

	if (!cell)
		return;
	taken = taken_of(reader, cell);
	if (path == snapshot->path && snapshot->whole)
		now = snapshot->sums;
	else
		copy_cell(&now, cell, reader->table);

	delta.inherited = now.inherited || path == PATH_FOLLOW;
	delta.calls = take(&taken->calls, now.calls);
	delta.ns = take(&taken->ns, now.ns);
	delta.waited_ns = take(&taken->waited_ns, now.waited_ns);
	delta.counted = take(&taken->counted_segments, now.counted_segments);
	delta.counted_ns = take(&taken->counted_ns, now.counted_ns);
	nr_segments = take(&taken->segments, now.segments);
	for (unsigned t = 0; t < nr_thread_counts(reader->table); t++) {
		delta.counts[t] = take(&taken->counts[t], now.counts[t]);
		any |= delta.counts[t] > 0;
	}
	if (nr_segments || present)
		delta.ns = MAX(delta.ns, 1);
	delta.uncounted = MAX(nr_segments - delta.counted, 0);
	if (delta.uncounted || (present && !snapshot->counting))
		delta.uncounted_ns = MAX(delta.ns - delta.counted_ns, 1);
	if (delta.ns || delta.calls || delta.waited_ns || any)
		deltas_add(deltas, &delta);
}

/*
 * The thread looks at a dirty bit with no fence, so it may miss that the bit was just cleared. That
 * matters only for the cell that it is in, whose bit is set again here.
 */
void cells_take(struct cell_reader *reader, struct path_deltas *deltas,
		const struct snapshot *snapshot)
{
	uint32_t present = snapshot->path / CELLS_PER_PAGE;
	struct slot *slot = snapshot->slot;

	for (uint32_t word = 0; word < NR_PAGES / 64; word++) {
		uint64_t keep = word == present / 64 ? UINT64_C(1) << present % 64 : 0;

		if (!keep && !zen_peek(slot->dirty[word]))
			continue;
		for_each_bit(bit, atomic_exchange(&slot->dirty[word], keep) | keep) {
			uint32_t index = 64 * word + (uint32_t)bit;
			struct page *page = slot_page(reader->table, slot, index);
			uint64_t cells = 0;

			if (index == present)
				cells = UINT64_C(1) << snapshot->path % CELLS_PER_PAGE;
			if (page)
				cells |= atomic_exchange(&page->dirty, cells);
			for (; cells; cells &= cells - 1)
				take_cell(reader, deltas,
					  index * CELLS_PER_PAGE + (uint32_t)__builtin_ctzll(cells),
					  snapshot);
		}
	}
}

void cells_peek(struct cell_reader *reader, struct path_deltas *deltas, struct slot *slot,
		struct path_delta delta)
{
	uint32_t present = zen_peek(slot->waiting) ? PATH_FOLLOW : zen_peek(slot->path);

	for (uint32_t index = 0; index < NR_PAGES; index++) {
		bool dirty = zen_peek(slot->dirty[index / 64]) >> index % 64 & 1;
		struct page *page = dirty ? slot_page(reader->table, slot, index) : NULL;

		for_each_bit(bit, page ? zen_peek(page->dirty) : 0) {
			uint32_t path = index * CELLS_PER_PAGE + (uint32_t)bit;
			const struct cell *cell = page_cell(reader->table, page, path);

			delta.path = delta.common = path;
			if (path != PATH_FOLLOW &&
			    (path == present ||
			     zen_peek(cell->segments) > taken_of(reader, cell)->segments))
				deltas_add(deltas, &delta);
		}
	}
}

void cells_release(struct cell_reader *reader, struct slot *slot)
{
	const struct cell *last = cell_of(reader, slot, slot->path % NR_PATH_IDS);

	if (last)
		copy_cell(taken_of(reader, last), last, reader->table);
}
