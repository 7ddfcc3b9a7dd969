// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/functions/thread.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/user.h>

#include "recorder/functions/raw.h"

/* The program's handlers may run on it too. Only what is touched takes memory. */
#define STACK_SIZE (1L << 20)
#define MAPPING_SIZE (PAGE_SIZE + STACK_SIZE + MAX_CALLS * sizeof(struct call))

THREAD_LOCAL struct thread this_thread;

static pid_t process;
static pthread_key_t key;
static void (*end_hook)(void);
static struct thread *_Atomic lock_owner;
static unsigned lock_depth;

static void end_thread(void *mapping)
{
	struct critical critical = critical_begin();
	stack_t now = { 0 };

	end_hook();
	this_thread.id = -1;
	RAW(SYS_sigaltstack, NULL, &now);

	/* That fails if the thread ends in a handler, and still runs on the stack. */
	if (now.ss_sp != this_thread.stack.ss_sp ||
	    !RAW(SYS_sigaltstack, &(stack_t){ .ss_flags = SS_DISABLE }))
		RAW(SYS_munmap, mapping, MAPPING_SIZE);
	this_thread.stack = (stack_t){ 0 };
	critical_end(critical);
}

static void adopt_child(void)
{
	process = (pid_t)RAW(SYS_getpid);
	if (this_thread.id > 0)
		this_thread.id = process;
	lock_owner = NULL;
	lock_depth = 0;
}

void thread_init(void (*at_end)(void))
{
	end_hook = at_end;
	process = (pid_t)RAW(SYS_getpid);
	pthread_key_create(&key, end_thread);
	pthread_atfork(NULL, NULL, adopt_child);
}

bool thread_in_known_process(void)
{
	return !process || RAW(SYS_getpid) == process;
}

void thread_prepare(stack_t *saved)
{
	long mapping;
	stack_t now = { 0 };

	if (this_thread.id || !process || !thread_in_known_process())
		return;
	mapping = RAW(SYS_mmap, NULL, MAPPING_SIZE, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1);
	if (mapping < 0)
		return;
	RAW(SYS_mprotect, mapping, PAGE_SIZE, PROT_NONE);
	this_thread.stack.ss_sp = (char *)as_pointer((uintptr_t)mapping) + PAGE_SIZE;
	this_thread.stack.ss_size = STACK_SIZE;
	this_thread.calls = (struct call *)((char *)this_thread.stack.ss_sp + STACK_SIZE);
	this_thread.id = (pid_t)RAW(SYS_gettid);

	/* glibc allocates nothing for the first 32 keys. */
	pthread_setspecific(key, as_pointer((uintptr_t)mapping));
	RAW(SYS_sigaltstack, NULL, &now);
	if (now.ss_flags & SS_DISABLE && saved)
		*saved = this_thread.stack;
	else if (now.ss_flags & SS_DISABLE)
		RAW(SYS_sigaltstack, &this_thread.stack);
}

struct critical critical_begin(void)
{
	struct critical critical = { raw_mask(SIG_BLOCK, ~TRAP_BIT), this_thread.busy };

	this_thread.busy = true;
	atomic_signal_fence(memory_order_seq_cst);
	return critical;
}

void critical_end(struct critical critical)
{
	this_thread.busy = critical.was_busy;
	raw_mask(SIG_SETMASK, critical.mask);
}

void code_lock(void)
{
	struct thread *owner = NULL;

	while (!atomic_compare_exchange_strong(&lock_owner, &owner, &this_thread) &&
	       owner != &this_thread) {
		owner = NULL;

		/* sched_yield() would not let a holder of lower priority run. */
		RAW(SYS_nanosleep, &(struct timespec){ .tv_nsec = 1000 });
	}
	lock_depth++;
}

void code_unlock(void)
{
	if (!--lock_depth)
		lock_owner = NULL;
}
