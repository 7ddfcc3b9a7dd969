// SPDX-License-Identifier: BSD-3-Clause
/* Starts the counting of functions in a process, and handles its traps. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "recorder/functions/ask.h"
#include "recorder/functions/calls.h"
#include "recorder/functions/libc.h"
#include "recorder/functions/raw.h"
#include "recorder/functions/signals.h"
#include "recorder/functions/thread.h"

#define TRIAL_TRAPS 8
#define COLD_FACTOR 2		/* a trap amid the program's work costs more than one of a row */
#define MAX_UNKNOWN_TRAPS 20000 /* in processes that we do not know */
#define ARCH_SHSTK_STATUS 0x5005

static THREAD_LOCAL bool calibrating;

/* A child of vfork() has its parent's memory, so it must leave no mark on the thread's calls. */
static bool is_countable(ucontext_t *context)
{
	static _Atomic unsigned unknown_traps;

	thread_prepare(&context->uc_stack);
	if (RAW(SYS_gettid) == this_thread.id)
		return true;
	if (!thread_in_known_process() && ++unknown_traps > MAX_UNKNOWN_TRAPS)
		traps_stop("it runs on in a child that fork() did not make");
	return false;
}

static void serve(const struct trap *trap, ucontext_t *context)
{
	const greg_t *registers = context->uc_mcontext.gregs;
	uintptr_t sp = (uintptr_t)registers[REG_RSP];
	enum breakpoint_kind kind = trap->breakpoint ? trap->breakpoint->kind : BREAKPOINT_RETURN;

	if (kind == BREAKPOINT_LOADER)
		traps_update();
	if (kind == BREAKPOINT_DLOPEN && registers[REG_RSI] & RTLD_DEEPBIND)
		traps_stop("it opens a library with RTLD_DEEPBIND, which hides its use of signals");
	if ((trap->roles || kind == BREAKPOINT_RETURN) && !traps_follow_others() &&
	    is_countable(context) && recorder_claim()) {
		calls_trap(trap, sp, calls_place(sp, &context->uc_stack));
		recorder_release();
	}
}

static void on_trap(int number, siginfo_t *info, void *arg)
{
	ucontext_t *context = arg;
	greg_t *pc = &context->uc_mcontext.gregs[REG_RIP];
	bool is_int3 = info->si_code == SI_KERNEL || info->si_code == TRAP_BRKPT;
	struct trap trap;
	int error;

	(void)number;
	if (is_int3 && calibrating)
		return;
	if (!is_int3 || !trap_find((uintptr_t)*pc - 1, &trap)) {
		signals_pass_trap(info, context);
		return;
	}
	*pc = (greg_t)trap.stub;
	if (this_thread.busy)
		return;
	this_thread.busy = true;
	atomic_signal_fence(memory_order_seq_cst);
	error = errno;
	serve(&trap, context);
	errno = error;
	atomic_signal_fence(memory_order_seq_cst);
	this_thread.busy = false;
}

static uint64_t time_a_trap(void)
{
	uint64_t least = UINT64_MAX;

	calibrating = true;
	for (int i = 0; i < TRIAL_TRAPS; i++) {
		uint64_t before = zen_now(), ns;

		__asm__ volatile("int3" ::: "memory");
		ns = zen_now() - before;
		least = MIN(least, ns);
	}
	calibrating = false;
	return least * COLD_FACTOR;
}

static void end_calls(void)
{
	if (this_thread.depth && recorder_claim()) {
		calls_unwind(UINTPTR_MAX);
		recorder_release();
	}
}

static bool is_traced(void)
{
	char status[1024] = "";
	long fd = RAW(SYS_open, "/proc/self/status", O_RDONLY | O_CLOEXEC);

	RAW(SYS_read, fd, status, sizeof(status) - 1);
	RAW(SYS_close, fd);
	return strstr(status, "TracerPid:") && !strstr(status, "TracerPid:\t0\n");
}

/* Returns why this process cannot have traps, as far as that does not depend on its code. */
static const char *find_obstacle(void)
{
	uint64_t shadow_stack = 0;

	if (is_traced())
		return "a debugger or tracer is attached, which would take the traps for its own";
	RAW(SYS_arch_prctl, ARCH_SHSTK_STATUS, &shadow_stack);
	return shadow_stack ? "it has a shadow stack" : NULL;
}

/* As a debugger does. To stand in for dlopen() would change the paths that it searches. */
static bool follow_loader(void)
{
	const struct r_debug *loader = dlsym(RTLD_DEFAULT, "_r_debug");

	return loader && breakpoint_await(loader->r_brk, BREAKPOINT_LOADER) &&
	       (!LIBC(dlopen) || breakpoint_await((uintptr_t)LIBC(dlopen), BREAKPOINT_DLOPEN));
}

static void start(void)
{
	const char *obstacle = objects_update();
	struct reply reply;

	if (!obstacle)
		obstacle = find_obstacle();
	if (obstacle || traps_follow_others()) {
		traps_stop(obstacle);
		return;
	}
	thread_init(end_calls);
	thread_prepare(NULL);
	signals_take_trap(on_trap);
	calls_init(time_a_trap());
	traps_update();
	if (!follow_loader())
		traps_stop("the libraries that it opens cannot be followed");
	ask(REQUEST_STARTED, object_at(0)->id, 0, NULL, &reply);
}

static __attribute__((constructor)) void functions_start(void)
{
	int error = errno;

	libc_find_all();
	if (ask_start() && recorder_active()) {
		struct critical critical;

		signals_adopt_mask();
		critical = critical_begin();
		start();
		critical_end(critical);
	} else {
		traps_stop(NULL);
	}
	errno = error;
}

/* exit() is an orderly end of the calls that led to it. */
static __attribute__((destructor)) void functions_end(void)
{
	struct critical critical = critical_begin();

	traps_follow_others();
	if (RAW(SYS_gettid) == this_thread.id)
		end_calls();
	critical_end(critical);
}

void *functions_run_thread(void *(*routine)(void *), void *arg)
{
	void *volatile result; /* so that it returns here, where a trap can wait, and not to libc */

	signals_adopt_mask();
	if (!traps_stopped()) {
		struct critical critical = critical_begin();

		thread_prepare(NULL);
		critical_end(critical);
	}
	result = routine(arg);
	return result;
}
