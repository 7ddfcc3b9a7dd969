// SPDX-License-Identifier: BSD-3-Clause
#include "counting/process.h"

#include "base/critical.h"

static struct {
	pthread_once_t once;
	pthread_mutex_t lock;
	struct zen_critical holder;
	unsigned epoch;
	pthread_key_t thread_key;
	atomic_bool has_key;
	struct zen_process shared;
} process;

static void lock_for_fork(void)
{
	zen_process_lock();
}

/*
 * The child's descriptors are the parent's counters and ownership locks. An ioctl on one would stop
 * the parent's count, and keeping one open would hold a lock past the parent's death.
 */
static void in_child(void)
{
	process.epoch++;
	zen_groups_forget(&process.shared.groups);
	zen_owners_forget(&process.shared.owners);
	zen_process_unlock();
}

static void begin(void)
{
	pthread_mutex_init(&process.lock, NULL);
	pthread_atfork(lock_for_fork, zen_process_unlock, in_child);
}

struct zen_process *zen_process_lock(void)
{
	struct zen_critical saved;

	zen_critical_enter(&saved);
	pthread_once(&process.once, begin);
	pthread_mutex_lock(&process.lock);
	process.holder = saved;
	return &process.shared;
}

void zen_process_unlock(void)
{
	struct zen_critical saved = process.holder;

	pthread_mutex_unlock(&process.lock);
	zen_critical_leave(&saved);
}

unsigned zen_process_epoch(void)
{
	return process.epoch;
}

static void on_thread_end(void *unused)
{
	(void)unused;
	zen_owners_end_thread(&zen_process_lock()->owners);
	zen_process_unlock();
}

void zen_process_watch_thread(void)
{
	if (!process.has_key)
		process.has_key = pthread_key_create(&process.thread_key, on_thread_end) == 0;
	if (process.has_key)
		pthread_setspecific(process.thread_key, &process);
}

/* dlclose() takes back a library's fork handlers, but not its keys. */
static __attribute__((destructor)) void delete_key(void)
{
	if (atomic_exchange(&process.has_key, false))
		pthread_key_delete(process.thread_key);
}

void zen_process_close(void)
{
	zen_backend_close(&zen_process_lock()->groups.backend);
	delete_key();
	zen_process_unlock();
}
