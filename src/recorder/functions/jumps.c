// SPDX-License-Identifier: BSD-3-Clause
/* Stands in for libc's functions that leave a call without a return. */
#undef _FORTIFY_SOURCE /* which renames longjmp() */

#include <setjmp.h>
#include <ucontext.h>

#include "recorder/functions/calls.h"
#include "recorder/functions/libc.h"
#include "recorder/functions/raw.h"
#include "recorder/functions/thread.h"

/* glibc's sysdeps/x86_64/jmpbuf-offsets.h, and its PTR_DEMANGLE. */
#define JB_RSP 6
#define MANGLE_BITS 17

void __longjmp_chk(jmp_buf buffer, int value);

static uintptr_t saved_sp(const jmp_buf buffer)
{
	uintptr_t sp = (uintptr_t)buffer->__jmpbuf[JB_RSP];

	sp = sp >> MANGLE_BITS | sp << (64 - MANGLE_BITS);
	__asm__("xor %%fs:0x30, %0" : "+r"(sp));
	return sp;
}

static void end_skipped_calls(const jmp_buf buffer)
{
	struct critical critical;
	stack_t signal_stack = { 0 };

	if (!this_thread.depth || this_thread.busy || traps_stopped())
		return;
	critical = critical_begin();
	if (RAW(SYS_gettid) == this_thread.id && recorder_claim()) {
		RAW(SYS_sigaltstack, NULL, &signal_stack);
		calls_unwind(calls_place(saved_sp(buffer), &signal_stack));
		recorder_release();
	}
	critical_end(critical);
}

/* In glibc these three are one function. */
EXPORT void longjmp(jmp_buf buffer, int value)
{
	end_skipped_calls(buffer);
	LIBC(longjmp)(buffer, value);
	__builtin_unreachable();
}

EXPORT void _longjmp(jmp_buf buffer, int value) __attribute__((alias("longjmp")));
EXPORT void siglongjmp(sigjmp_buf buffer, int value) __attribute__((alias("longjmp")));

EXPORT void __longjmp_chk(jmp_buf buffer, int value)
{
	end_skipped_calls(buffer);
	LIBC(__longjmp_chk)(buffer, value);
}

static void prepare_switch(const ucontext_t *to)
{
	this_thread.switches = true;
	if (sigismember(&to->uc_sigmask, SIGTRAP) == 1 && !traps_stopped())
		sigdelset((sigset_t *)&to->uc_sigmask, SIGTRAP);
}

EXPORT int setcontext(const ucontext_t *to)
{
	prepare_switch(to);
	return LIBC(setcontext)(to);
}

EXPORT int swapcontext(ucontext_t *from, const ucontext_t *to)
{
	prepare_switch(to);
	return LIBC(swapcontext)(from, to);
}
