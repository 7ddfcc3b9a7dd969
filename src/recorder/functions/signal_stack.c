// SPDX-License-Identifier: BSD-3-Clause
/*
 * Most small signal stacks are there to report a crash, which any stack will do for. But GNU Pth
 * and others raise a signal to get onto one, and then keep it as a coroutine's.
 */
#include "recorder/functions/signal_stack.h"

#include <sys/auxv.h>
#include <sys/param.h>

#include "recorder/functions/libc.h"
#include "recorder/functions/raw.h"
#include "recorder/functions/thread.h"
#include "recorder/functions/traps.h"

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif
#define SIGNAL_FRAME 4096   /* with AVX-512, on a kernel that does not say */
#define HANDLERS_ROOM 32768 /* for the program's handler, and for ours inside it */

#define CRASHES                                                                               \
	(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) | \
	 SIGNAL_BIT(SIGABRT) | SIGNAL_BIT(SIGSYS))

static const char too_small[] = "it has a signal stack that is too small to take a trap";

static THREAD_LOCAL stack_t replaced; /* the program's, while the kernel has ours */
static _Atomic bool any_replaced, for_more_than_crashes;

void signal_stack_is_for(int number)
{
	if (SIGNAL_BIT(number) & CRASHES)
		return;
	for_more_than_crashes = true;
	if (any_replaced)
		traps_stop(too_small);
	if (replaced.ss_size && !LIBC(sigaltstack)(&replaced, NULL))
		replaced.ss_size = 0;
}

EXPORT int sigaltstack(const stack_t *stack, stack_t *old)
{
	size_t needed = 2 * MAX(getauxval(AT_MINSIGSTKSZ), SIGNAL_FRAME) + HANDLERS_ROOM;
	const stack_t *ours = &this_thread.stack, before = replaced;
	stack_t given = stack ? *stack : *ours;
	bool off = given.ss_flags & SS_DISABLE, small = !off && given.ss_size < needed;
	bool replaces = small && ours->ss_sp && !for_more_than_crashes;

	if (stack && small && !replaces)
		traps_stop(too_small);
	if (stack && (replaces || (off && ours->ss_sp)))
		stack = ours;
	if (LIBC(sigaltstack)(stack, old))
		return -1;
	if (stack) {
		replaced = replaces ? given : (stack_t){ 0 };
		if (replaces)
			any_replaced = true;
	}
	if (old && old->ss_sp == ours->ss_sp)
		*old = before.ss_size ? (stack_t){ before.ss_sp, old->ss_flags, before.ss_size }
				      : (stack_t){ .ss_flags = SS_DISABLE };
	return 0;
}
