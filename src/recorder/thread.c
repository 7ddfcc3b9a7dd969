// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum thread_state {
	THREAD_OUTSIDE,
	THREAD_INSIDE, /* the recorder */
	THREAD_ENDED,  /* or it found no slot */
};

struct start {
	void *(*routine)(void *);
	void *arg;
	struct origin origin;
};

static struct {
	atomic_bool tried;
	struct table *_Atomic table;
	uint32_t rank;
	pid_t pid;
	bool *unforked; /* the kernel clears it in a child, even of _Fork(), which calls no handler
			 */
	pthread_key_t key; /* for its destructor */
} process;

THREAD_LOCAL struct thread *self;
static THREAD_LOCAL volatile enum thread_state state;
static THREAD_LOCAL int saved_errno;
static THREAD_LOCAL uintptr_t claimed_at = UINTPTR_MAX; /* the stack pointer then */

void *thread_map(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

void *next_definition(void *_Atomic *cache, const char *symbol)
{
	void *next = zen_peek(*cache);

	if (next)
		return next;
	next = dlsym(RTLD_NEXT, symbol);
	if (!next)
		dlerror(); /* or the program would find our failure there */
	zen_poke(*cache, next);
	return next;
}

uint32_t thread_whereabouts(const struct slot *slot)
{
	for (; slot; slot = slot_of(process.table, slot->leader)) {
		uint32_t path = zen_peek(slot->path);

		if (path != PATH_FOLLOW && !zen_peek(slot->ended))
			return path;
	}
	return PATH_ROOT;
}

static struct origin origin_in(const struct slot *slot)
{
	if (!slot)
		return (struct origin){ 0 };
	return (struct origin){ .leader = { (uint32_t)(slot - process.table->slots), slot->serial },
				.path = thread_whereabouts(slot) };
}

static struct origin origin_here(void)
{
	return origin_in(self ? self->account.slot : NULL);
}

/* The newest slot of this rank's thread @tid. */
static struct slot *find_slot(pid_t tid)
{
	struct table *table = process.table;
	struct slot *found = NULL;

	for (uint32_t i = 0; i < table->nr_slots; i++) {
		struct slot *slot = &table->slots[i];

		if (table->slot_states[i] == SLOT_LIVE && slot->tid == tid &&
		    slot->rank == process.rank && (!found || slot->serial > found->serial))
			found = slot;
	}
	return found;
}

static void free_thread(struct thread *thread)
{
	if (thread->markers)
		munmap(thread->markers, MAX_NAMES * sizeof(*thread->markers));
	munmap(thread, sizeof(*thread));
}

static void begin_thread(struct origin origin)
{
	struct thread *thread;
	int error = errno;

	state = THREAD_ENDED;
	thread = thread_map(sizeof(*thread));
	if (thread && account_open(&thread->account, process.table, process.rank, origin.leader,
				   origin.after_exec)) {
		thread->origin = origin;
		self = thread;
		pthread_setspecific(process.key, thread);
		state = THREAD_OUTSIDE;
	} else if (thread) {
		free_thread(thread);
	}
	errno = error;
}

static void end_thread(void *unused)
{
	struct thread *thread = self;

	(void)unused;
	state = THREAD_ENDED;
	if (!thread)
		return;
	self = NULL;
	libpapi_stop(&thread->papi);
	account_sign_off(&thread->account);
	account_close(&thread->account, false);
	free_thread(thread);
}

/* The child starts with no frames: it is in its parent's region, as a new thread would be. */
static void after_fork(void)
{
	struct origin origin = origin_here();
	struct thread *parent = self;
	int error = errno;

	process.pid = getpid();

	/* A signal handler forked, and the call that it interrupted will go on with this thread. */
	if (state == THREAD_INSIDE)
		return;
	*process.unforked = true;
	state = THREAD_ENDED;
	self = NULL;
	if (parent) {
		account_close(&parent->account, true);
		free_thread(parent);
	}
	begin_thread(origin);
	errno = error;
}

/* Counters that were opened before an exec go on counting until the collector closes them. */
static struct origin origin_of_process(void)
{
	struct table *table = process.table;
	struct slot *before_exec = find_slot(process.pid);
	struct origin origin = origin_in(find_slot(getppid()));

	if (!before_exec)
		return origin;
	if (!before_exec->ended) {
		origin = origin_in(slot_of(table, before_exec->leader));
		before_exec->ended = table_now();
	}
	origin.after_exec = true;
	if (table->nr_events)
		table_wait(table, table_ask(table));
	return origin;
}

/* These are the variables that LIKWID's own likwid_markerInit() needs. */
static bool under_likwid_perfctr(void)
{
	return getenv("LIKWID_MODE") && getenv("LIKWID_EVENTS") && getenv("LIKWID_THREADS") &&
	       getenv("LIKWID_FILEPATH");
}

static void attach(void)
{
	const char *variable = secure_getenv(TABLE_VARIABLE);
	struct table *table = variable ? table_attach(variable, &process.rank) : NULL;

	if (!table)
		return;
	if (under_likwid_perfctr()) {
		table->errors |= TABLE_LIKWID;
		table_detach(table);
	} else if ((process.unforked = thread_map(1)) &&
		   !pthread_key_create(&process.key, end_thread)) {
		madvise(process.unforked, 1, MADV_WIPEONFORK);
		*process.unforked = true;
		state = THREAD_ENDED;
		pthread_atfork(NULL, NULL, after_fork);
		process.pid = getpid();
		process.table = table;
		begin_thread(origin_of_process());
	}
}

/* Another library's constructor may come here before ours has run. */
bool recorder_active(void)
{
	if (!zen_peek(process.tried) && !atomic_exchange(&process.tried, true)) {
		int error = errno;

		attach();
		errno = error;
	}
	return process.table;
}

static __attribute__((constructor)) void at_start(void)
{
	recorder_active();
}

/* A child of vfork() that calls exit() is still in its parent's thread. */
static __attribute__((destructor)) void at_exit(void)
{
	if (!self || process.pid != getpid() || !recorder_claim())
		return;
	account_sign_off(&self->account);
	recorder_release();
}

/* Whether a signal handler has jumped out of the recorder, rather than having called us from it. */
static bool claim_is_dead(uintptr_t sp)
{
	stack_t alternate;

	return sp >= claimed_at && !syscall(SYS_sigaltstack, NULL, &alternate) &&
	       !(alternate.ss_flags & SS_ONSTACK);
}

/* A thread that pthread_create() did not make follows the process's first. */
bool recorder_claim(void)
{
	uintptr_t sp = (uintptr_t)__builtin_frame_address(0);

	if (!self && state == THREAD_OUTSIDE && recorder_active() && !self)
		begin_thread(origin_in(find_slot(process.pid)));
	if (self && !*process.unforked)
		after_fork();
	if (!self || (state != THREAD_OUTSIDE && !claim_is_dead(sp)))
		return false;
	state = THREAD_INSIDE;
	atomic_signal_fence(memory_order_seq_cst);
	claimed_at = sp;
	saved_errno = errno;
	return true;
}

void recorder_release(void)
{
	errno = saved_errno;
	claimed_at = UINTPTR_MAX;
	atomic_signal_fence(memory_order_seq_cst);
	state = THREAD_OUTSIDE;
}

void recorder_let_go(uint32_t name)
{
	process.table->names[name].state |= NAME_LET_GO;
}

unsigned recorder_nr_paths(void)
{
	return zen_peek(process.table->nr_paths);
}

bool recorder_is_let_go(uint32_t name)
{
	return zen_peek(process.table->names[name].state) & NAME_LET_GO;
}

double recorder_trap_budget(void)
{
	return recorder_active() ? process.table->budget : 0;
}

static void *start_thread(void *arg)
{
	struct start start = *(struct start *)arg;

	if (!self && state == THREAD_OUTSIDE)
		begin_thread(start.origin);
	free(arg);
	if (functions_run_thread)
		return functions_run_thread(start.routine, start.arg);
	return start.routine(start.arg);
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*routine)(void *),
			  void *arg)
{
	typeof(&pthread_create) create = NEXT(pthread_create);
	struct start *start;
	int error;

	if (!create)
		return ENOSYS;
	if (!recorder_active())
		return create(thread, attr, routine, arg);
	start = malloc(sizeof(*start));
	if (!start)
		return EAGAIN;
	*start = (struct start){ routine, arg, origin_here() };
	error = create(thread, attr, start_thread, start);
	if (error)
		free(start);
	return error;
}
