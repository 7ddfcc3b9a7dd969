// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/functions/signals.h"

#include <errno.h>
#include <stdbool.h>

#include "recorder/functions/libc.h"
#include "recorder/functions/raw.h"
#include "recorder/functions/signal_stack.h"
#include "recorder/functions/thread.h"
#include "recorder/functions/traps.h"

/* Whatever it is asked, glibc or the kernel keeps these unblocked. */
#define NEVER_BLOCKED (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP) | SIGNAL_BIT(32) | SIGNAL_BIT(33))

static uint64_t *word_of(const sigset_t *set)
{
	return (uint64_t *)set;
}

/* Masks */

/*
 * The last mask that the thread set, SIGTRAP included. siglongjmp() and the return from a handler
 * change a mask without us, so SIGTRAP counts as blocked only while the rest of this one is. A
 * thread that has set none goes by the process's last that had SIGTRAP, as it may inherit that.
 */
static THREAD_LOCAL uint64_t last_mask;
static THREAD_LOCAL bool has_set_mask;
static _Atomic uint64_t last_mask_with_trap;

static uint64_t seeming_mask(uint64_t real)
{
	uint64_t last = has_set_mask ? last_mask : last_mask_with_trap;

	return last & ~(real | NEVER_BLOCKED | TRAP_BIT) ? real : real | (last & TRAP_BIT);
}

static void note_mask(uint64_t mask)
{
	last_mask = mask;
	has_set_mask = true;
	if (mask & TRAP_BIT)
		last_mask_with_trap = mask;
}

void signals_adopt_mask(void)
{
	note_mask(seeming_mask(raw_mask(SIG_UNBLOCK, traps_stopped() ? 0 : TRAP_BIT)));
}

/* Like the kernel, this reads and writes only the first word of a set. */
EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
	uint64_t wanted = set ? *word_of(set) : 0, before;
	sigset_t given = { { traps_stopped() ? wanted : wanted & ~TRAP_BIT } }, real;
	int error = LIBC(pthread_sigmask)(how, set ? &given : NULL, &real);

	if (error)
		return error;
	before = seeming_mask(*word_of(&real));
	if (set)
		note_mask(how == SIG_BLOCK     ? before | wanted
			  : how == SIG_UNBLOCK ? before & ~wanted
					       : wanted);
	if (old)
		*word_of(old) = before;
	return 0;
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
	int error = pthread_sigmask(how, set, old);

	if (error)
		errno = error;
	return error ? -1 : 0;
}

static uint64_t change_mask(int how, uint64_t word)
{
	sigset_t set = { { word } };

	pthread_sigmask(how, &set, &set);
	return *word_of(&set);
}

static int change_one(int how, int number)
{
	sigset_t set = { { 0 } };

	return sigaddset(&set, number) ? -1 : sigprocmask(how, &set, NULL);
}

EXPORT int sigblock(int mask)
{
	return (int)change_mask(SIG_BLOCK, (unsigned)mask);
}

EXPORT int sigsetmask(int mask)
{
	return (int)change_mask(SIG_SETMASK, (unsigned)mask);
}

EXPORT int sighold(int number)
{
	return change_one(SIG_BLOCK, number);
}

EXPORT int sigrelse(int number)
{
	return change_one(SIG_UNBLOCK, number);
}

/* Actions */

static _Atomic sighandler_t handlers[NSIG];
static struct sigaction trap_action; /* the program's */
static bool trap_taken;

static bool is_function(sighandler_t handler)
{
	return handler != SIG_DFL && handler != SIG_IGN && handler != SIG_ERR;
}

/*
 * On x86-64 every handler is given all three arguments. If the signal came at a stub, the handler
 * sees the instruction's own address, or it could not unwind from there.
 */
static void call_handler(sighandler_t handler, int number, siginfo_t *info, ucontext_t *context)
{
	greg_t *pc = &context->uc_mcontext.gregs[REG_RIP];
	greg_t stub = *pc, origin = (greg_t)trap_origin((uintptr_t)stub);

	if (origin)
		*pc = origin;
	((signal_action *)(void (*)(void))handler)(number, info, context);
	if (origin && *pc == origin)
		*pc = stub;
	if (!traps_stopped())
		*word_of(&context->uc_sigmask) &= ~TRAP_BIT;
}

/* The kernel's handler for all of the program's: sa_mask, or sigsuspend(), may block SIGTRAP. */
static void relay(int number, siginfo_t *info, void *context)
{
	if (!traps_stopped())
		raw_mask(SIG_UNBLOCK, TRAP_BIT);
	call_handler(handlers[number], number, info, context);
}

#define RELAY ((sighandler_t)(void (*)(void))relay)

/* What the kernel is to have for @handler. The child of a vfork() must not change our tables. */
static sighandler_t relayed(int number, sighandler_t handler)
{
	if (!is_function(handler) || handler == RELAY || !thread_in_known_process())
		return handler;
	handlers[number] = handler;
	return RELAY;
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
	struct sigaction given = action ? *action : (struct sigaction){ 0 };
	sighandler_t before;

	if (number <= 0 || number >= NSIG)
		return LIBC(sigaction)(number, action, old);
	if (number == SIGTRAP && trap_taken) {
		if (old)
			*old = trap_action;
		if (action && thread_in_known_process())
			trap_action = given;
		return 0;
	}
	if (is_function(given.sa_handler) && given.sa_flags & SA_ONSTACK)
		signal_stack_is_for(number);
	before = handlers[number];
	given.sa_handler = relayed(number, given.sa_handler);
	if (is_function(given.sa_handler) && given.sa_handler != RELAY)
		*word_of(&given.sa_mask) &= ~TRAP_BIT;
	if (LIBC(sigaction)(number, action ? &given : NULL, old))
		return -1;
	if (old && old->sa_handler == RELAY)
		old->sa_handler = before;
	return 0;
}

static sighandler_t set_action(int number, sighandler_t handler, int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };

	return sigaction(number, &action, &action) ? SIG_ERR : action.sa_handler;
}

/* Through libc's function, which alone knows what siginterrupt() has asked for. */
static sighandler_t set_handler(__typeof__(signal) *set, int number, sighandler_t handler,
				int flags)
{
	sighandler_t before, old;

	if (number <= 0 || number >= NSIG || handler == SIG_ERR)
		return set(number, handler);
	if (number == SIGTRAP)
		return set_action(number, handler, flags);
	before = handlers[number];
	old = set(number, relayed(number, handler));
	return old == RELAY ? before : old;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
	return set_handler(LIBC(signal), number, handler, SA_RESTART);
}

EXPORT sighandler_t sysv_signal(int number, sighandler_t handler)
{
	return set_handler(LIBC(sysv_signal), number, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

#define ALIAS(name, of) EXPORT __typeof__(of) name __THROW __attribute__((alias(#of)))
ALIAS(__sigaction, sigaction);
ALIAS(bsd_signal, signal);
ALIAS(ssignal, signal);
ALIAS(__sysv_signal, sysv_signal);

EXPORT int sigignore(int number)
{
	return set_action(number, SIG_IGN, 0) == SIG_ERR ? -1 : 0;
}

EXPORT sighandler_t sigset(int number, sighandler_t handler)
{
	struct sigaction old;
	uint64_t before;

	if (sigaction(number,
		      handler == SIG_HOLD ? NULL : &(struct sigaction){ .sa_handler = handler },
		      &old))
		return SIG_ERR;
	before = change_mask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, SIGNAL_BIT(number));
	return before & SIGNAL_BIT(number) ? SIG_HOLD : old.sa_handler;
}

/* With SA_NODEFER: our handler may call a function of the program's that has a trap. */
void signals_take_trap(signal_action *on_trap)
{
	struct sigaction ours = { .sa_sigaction = on_trap,
				  .sa_mask = { { ~TRAP_BIT } },
				  .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART };

	sigaction(SIGTRAP, NULL, &trap_action);
	LIBC(sigaction)(SIGTRAP, &ours, NULL);
	trap_taken = true;
}

static void send_trap(bool to_thread)
{
	if (to_thread)
		RAW(SYS_tgkill, RAW(SYS_getpid), RAW(SYS_gettid), SIGTRAP);
	else
		RAW(SYS_kill, RAW(SYS_getpid), SIGTRAP);
}

void signals_pass_trap(siginfo_t *info, ucontext_t *context)
{
	uint64_t *mask = word_of(&context->uc_sigmask);
	bool blocked = seeming_mask(*mask) & TRAP_BIT, sent = info->si_code <= 0;
	struct sigaction action = trap_action;

	if (sent && blocked) {
		traps_stop("it was sent a SIGTRAP that it had blocked");
		*mask |= TRAP_BIT;
		raw_mask(SIG_BLOCK, TRAP_BIT);
		send_trap(info->si_code == SI_TKILL);
	} else if (is_function(action.sa_handler) && !blocked) {
		if (action.sa_flags & (int)SA_RESETHAND)
			trap_action.sa_handler = SIG_DFL;
		raw_mask(SIG_SETMASK, (*mask | *word_of(&action.sa_mask)) & ~TRAP_BIT);
		call_handler(action.sa_handler, SIGTRAP, info, context);
	} else if (!sent || action.sa_handler != SIG_IGN) {
		/* Blocked until we return, so that a core shows the program's own registers. */
		raw_mask(SIG_BLOCK, TRAP_BIT);
		LIBC(sigaction)(SIGTRAP, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
		send_trap(true);
	}
}
