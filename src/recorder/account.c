// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/account.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "recorder/perf_group.h"

/*
 * Reads may run ahead of the budget by a credit. A longer call has more, so that a loop of short
 * calls cannot use up what the long ones need.
 */
#define LEAST_CREDIT_NS (10 * NS_PER_MS)
#define MOST_CREDIT_NS (250 * NS_PER_MS)
#define CREDIT_IN_CALLS 4
#define CREDIT_OVER_MINOR 8

/* A read that took longer was held up, as by a stop of the job. */
#define MOST_CHARGE_NS (10 * NS_PER_MS)

/* The budget mostly recovers during a long segment, so the next one alone would be no fair sample.
 */
#define BURST_SEGMENTS 16

/* The collector closes the counters of threads that have ended when it reads. */
#define THREADS_PER_READ 64

/* The kernel's table of descriptors grows to the highest in use, and fork() copies it. */
#define HIGHEST_FIRST_FD 3072

/* Only one thread writes a cell. */
static void add(_Atomic uint64_t *sum, uint64_t amount)
{
	zen_poke(*sum, zen_peek(*sum) + amount);
}

static uint64_t credit_for(uint64_t ns)
{
	return MAX(LEAST_CREDIT_NS, MIN(CREDIT_IN_CALLS * ns, MOST_CREDIT_NS));
}

static bool within_budget(const struct table *table, uint64_t paid_at, uint64_t now,
			  uint64_t credit)
{
	return table->budget >= 1 || paid_at <= now ||
	       (double)(paid_at - now) * table->budget < (double)credit;
}

static uint64_t after_charge(const struct table *table, uint64_t paid_at, uint64_t from,
			     uint64_t to)
{
	return MAX(paid_at, from) +
	       (uint64_t)((double)MIN(to - from, MOST_CHARGE_NS) / table->budget);
}

/* The program's own descriptors keep their numbers, and three quarters of its limit. */
static void keep_leader(struct account *account, int leader)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || ioctl(leader, PERF_EVENT_IOC_ID, &account->perf_id))
		return;
	account->fd = fcntl(leader, F_DUPFD_CLOEXEC,
			    (int)MIN(limit.rlim_cur - limit.rlim_cur / 4, HIGHEST_FIRST_FD));
}

static bool has_counters(struct account *account)
{
	uint64_t id = 0;

	if (account->fd >= 0 &&
	    (ioctl(account->fd, PERF_EVENT_IOC_ID, &id) || id != account->perf_id))
		account->fd = -1;
	return account->fd >= 0;
}

static void open_counters(struct account *account)
{
	struct table *table = account->table;
	struct thread_id id = { (uint32_t)(account->slot - table->slots), account->slot->serial };
	unsigned nr_events = table->nr_events;
	int fds[MAX_THREAD_EVENTS];

	if (!perf_group_open(fds, table->events, nr_events, 0))
		return;
	perf_group_send(table, id, fds, nr_events);
	if (table->counts_segments)
		keep_leader(account, fds[0]);
	perf_group_close(fds, nr_events);
}

bool account_open(struct account *account, struct table *table, uint32_t rank,
		  struct thread_id leader, bool after_exec)
{
	struct slot *slot = slot_claim(table);

	if (!slot) {
		table_wait(table, table_ask(table));
		slot = slot_claim(table);
	}
	if (!slot) {
		table->errors |= TABLE_NO_SLOT;
		return false;
	}
	if (slot->serial % THREADS_PER_READ == 0)
		table_wait(table, table_ask(table));

	*account = (struct account){ .table = table, .slot = slot, .fd = -1 };
	slot->rank = rank;
	slot->leader = leader;
	slot->after_exec = after_exec;
	slot->pid = getpid();
	slot->tid = (pid_t)syscall(SYS_gettid);
	open_counters(account);
	slot->began_cpu_ns = thread_cpu_ns();
	slot_publish(table, slot);
	return true;
}

void account_sign_off(struct account *account)
{
	struct slot *slot = account->slot;

	account_step(account, &(struct step){ .path = slot->path,
					      .inherited = slot->inherited,
					      .ns = MOST_CREDIT_NS });
	slot->ended_cpu_ns = thread_cpu_ns();
	slot->ended = table_now();
}

void account_close(struct account *account, bool forked)
{
	if (has_counters(account))
		perf_group_close(&account->fd, 1);
	if (!forked)
		pthread_mutex_unlock(&account->slot->alive);
}

/* The number is odd already if a signal handler jumped out of the last change. */
static void begin_change(struct slot *slot)
{
	zen_poke(slot->sequence, zen_peek(slot->sequence) | 1);
	atomic_thread_fence(memory_order_release);
}

static void end_change(struct slot *slot)
{
	atomic_store_explicit(&slot->sequence, zen_peek(slot->sequence) + 1, memory_order_release);
}

static void set_dirty(struct slot *slot, struct page *page, uint32_t path)
{
	uint64_t bit = UINT64_C(1) << path % CELLS_PER_PAGE;
	uint32_t index = path / CELLS_PER_PAGE;

	if (zen_peek(page->dirty) & bit)
		return;
	page->dirty |= bit;
	slot->dirty[index / 64] |= UINT64_C(1) << index % 64;
}

/* With no room for its cell, @path becomes the nearest path around it that has one. */
static struct page *page_for(struct account *account, uint32_t *path)
{
	struct table *table = account->table;

	for (;; *path = path_parent(table, *path)) {
		uint32_t index = *path / CELLS_PER_PAGE;
		struct page *page = slot_page(table, account->slot, index);

		if (page || (page = slot_add_page(table, account->slot, index)))
			return page;
		table->errors |= TABLE_NO_CELL;
	}
}

static bool may_count_segment(struct account *account, uint64_t now, uint64_t ns)
{
	if (account->fd < 0)
		return false;
	if (within_budget(account->table, account->paid_at, now, credit_for(ns)))
		account->burst = BURST_SEGMENTS;
	else if (account->burst)
		account->burst--;
	return account->burst;
}

/* Ends the count of the segment to @cell, which took @ns. Returns whether the counters were read.
 */
static bool read_own(struct account *account, struct cell *cell, uint64_t ns)
{
	unsigned nr_counts = nr_perf_counts(account->table);
	struct slot *slot = account->slot;
	bool counted = zen_peek(slot->counting);
	uint64_t counts[MAX_COUNTS];

	if (!has_counters(account) || !perf_group_read(account->fd, counts, nr_counts))
		return false;
	for (unsigned i = 0; i < nr_counts; i++) {
		if (counted)
			add(&cell->counts[i], counts[i] - zen_peek(slot->counts[i]));
		zen_poke(slot->counts[i], counts[i]);
	}
	if (counted) {
		add(&cell->counted_segments, 1);
		add(&cell->counted_ns, ns);
	}
	return true;
}

uint64_t account_step(struct account *account, const struct step *step)
{
	struct table *table = account->table;
	struct slot *slot = account->slot;
	uint32_t from = zen_peek(slot->path), to = step->path;
	struct page *page = page_for(account, &to), *old_page = page_for(account, &from);
	struct cell *left = page_cell(table, old_page, from);
	struct cell *entered = page_cell(table, page, to);
	uint64_t now, ns;
	bool count;

	begin_change(slot);
	now = table_now();
	ns = now - zen_peek(slot->since);
	count = may_count_segment(account, now, step->ns);
	if (count || zen_peek(slot->counting)) {
		uint64_t before = now;

		count &= read_own(account, left, ns);
		now = table_now();
		account->paid_at = after_charge(table, account->paid_at, before, now);
		add(step->call ? &left->waited_ns : &entered->waited_ns, now - before);
		zen_poke(slot->counting, count);
	}
	add(&left->segments, 1);
	add(&left->ns, ns);
	add(&entered->calls, step->call && to == step->path);
	zen_poke(entered->inherited, step->inherited);
	set_dirty(slot, old_page, from);
	set_dirty(slot, page, to);
	zen_poke(slot->path, to);
	zen_poke(slot->inherited, step->inherited);
	zen_poke(slot->since, now);
	zen_poke(slot->waiting, false);
	end_change(slot);
	return now;
}

void account_add(struct account *account, uint32_t path, unsigned index, uint64_t amount)
{
	struct page *page = page_for(account, &path);

	add(&page_cell(account->table, page, path)->counts[index], amount);
	set_dirty(account->slot, page, path);
}

/* Whether every other thread that has regions of its own is in @path. */
static bool all_are_in(const struct account *account, uint32_t path)
{
	const struct table *table = account->table;

	atomic_thread_fence(memory_order_seq_cst);
	for (uint32_t i = 0; i < table->nr_slots; i++) {
		const struct slot *slot = &table->slots[i];

		if (table->slot_states[i] == SLOT_LIVE && slot != account->slot && slot->marks &&
		    !slot->ended && path_common(table, slot->path, path) != path)
			return false;
	}
	return true;
}

/*
 * What makes a region exact is a read by the last rank to enter it, and by the first to leave it
 * and those that leave with that one. They get the whole credit, and others little.
 */
bool account_may_read_node(const struct account *account, uint32_t path, uint64_t ns, uint64_t now)
{
	const struct table *table = account->table;
	uint64_t paid_at = zen_peek(table->paid_at), credit = credit_for(ns);

	if (!within_budget(table, paid_at, now, credit) || !table_can_serve(table))
		return false;
	return within_budget(table, paid_at, now,
			     MAX(credit / CREDIT_OVER_MINOR, LEAST_CREDIT_NS)) ||
	       table->asked != table->served || all_are_in(account, path);
}

/* Threads that waited side by side pay for that time once. */
static void charge_node(struct table *table, uint64_t from, uint64_t to)
{
	uint64_t charged = table->charged_to, paid_at;

	do {
		if (charged >= to)
			return;
	} while (!atomic_compare_exchange_weak(&table->charged_to, &charged, to));
	paid_at = table->paid_at;
	while (!atomic_compare_exchange_weak(&table->paid_at, &paid_at,
					     after_charge(table, paid_at, MAX(from, charged), to)))
		;
}

uint64_t account_read_node(struct account *account, uint32_t outer)
{
	struct table *table = account->table;
	struct slot *slot = account->slot;
	struct page *page = page_for(account, &outer);
	uint64_t since = zen_peek(slot->since), now;

	slot->waiting = true;
	table_wait(table, table_ask(table));

	begin_change(slot);
	now = table_now();
	add(&page_cell(table, page, outer)->waited_ns, now - since);
	set_dirty(slot, page, outer);
	zen_poke(slot->since, now);
	zen_poke(slot->waiting, false);
	end_change(slot);
	charge_node(table, since, now);
	return now;
}
