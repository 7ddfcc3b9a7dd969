// SPDX-License-Identifier: BSD-3-Clause
#include "process.h"

#include <pthread.h>
#include <signal.h>

#include "claim.h"
#include "group.h"
#include "timer.h"
#include "warn.h"

unsigned zen_epoch;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local volatile sig_atomic_t locking;

void zen_lock(void)
{
	locking = 1;
	pthread_mutex_lock(&lock);
}

void zen_unlock(void)
{
	pthread_mutex_unlock(&lock);
	locking = 0;
}

bool zen_is_locking(void)
{
	return locking;
}

/*
 * The child's descriptors are the parent's counters and claims. An ioctl on one would stop the
 * parent's count, and keeping one open would hold a claim past the parent's death.
 */
static void in_child(void)
{
	zen_epoch++;
	zen_groups_forget();
	zen_claims_forget();
	zen_timers_forget();
	zen_warnings_forget();
	zen_unlock();
}

static __attribute__((constructor)) void watch_fork(void)
{
	pthread_atfork(zen_lock, zen_unlock, in_child);
}
