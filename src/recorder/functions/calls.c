// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/functions/calls.h"

#include <sys/param.h>
#include <sys/user.h>

#include "base/clock.h"
#include "recorder/functions/raw.h"
#include "recorder/functions/thread.h"

/* A thread may take this much at once for traps; after that, only its share of the time. */
#define CREDIT_NS (50 * NS_PER_MS)

/* The traps that a function has before it is judged: with credit left, and with none. */
#define TRIAL_TRAPS 64
#define SHORT_TRIAL_TRAPS 24
#define LONG_RUN_TRAPS 2048

#define DISTORTION 4 /* if traps take this part of a function's time, its figures are theirs */
#define CROWDED_NS \
	20000 /* between traps, with the table a quarter full; twice that for each eighth */
#define SHARE_BITS 20
#define IDLE_TRAPS 8 /* after which a breakpoint that nothing waits for is taken out */
#define DEEPEST_STACK (64 << 20)
#define RECURSION_REACH 64 /* calls */

static const char switches_stacks[] =
	"it does not return on the stack that called it, as in a coroutine";

static uint64_t trap_cost_ns, started, share;
static _Atomic unsigned nr_running; /* functions that have run, less those let go for their cost */

void calls_init(uint64_t trap_ns)
{
	trap_cost_ns = trap_ns;
	share = (uint64_t)(recorder_trap_budget() * (1 << SHARE_BITS));
	started = this_thread.allowance_at = zen_now();
	this_thread.allowance_ns = CREDIT_NS;
}

uintptr_t calls_place(uintptr_t sp, const stack_t *signal_stack)
{
	return sp - (uintptr_t)signal_stack->ss_sp < signal_stack->ss_size ? sp
									   : sp | UINT64_C(1) << 63;
}

/* In integers, as the thread's flops are being counted. */
static uint64_t share_of(uint64_t ns)
{
	return (uint64_t)((__uint128_t)ns * share >> SHARE_BITS);
}

/* Takes a trap's cost from the thread's allowance. Returns false if that is spent. */
static bool pay(uint64_t now)
{
	struct thread *t = &this_thread;
	uint64_t earned = share_of(now - t->allowance_at);
	uint64_t have = t->allowance_at ? MIN(t->allowance_ns + earned, CREDIT_NS) : CREDIT_NS / 25;

	t->allowance_at = now;
	t->allowance_ns = have - MIN(have, trap_cost_ns);
	return t->allowance_ns;
}

/*
 * While there is credit, only a function that is too short to measure goes. After that, one goes
 * that has had more than an even part of the budget and does not pay for it with its own time.
 * Callers and callees all count the same time, so in the long run only self time will do.
 */
static bool costs_too_much(const struct function *function, bool afforded, uint64_t now)
{
	uint64_t traps = function->traps;
	uint64_t cost = traps * trap_cost_ns, ns = function->ns;

	if (traps > (afforded ? TRIAL_TRAPS : SHORT_TRIAL_TRAPS) &&
	    cost > MAX(ns / DISTORTION, share_of(ns)))
		return true;
	return !afforded && traps > TRIAL_TRAPS &&
	       cost * nr_running > CREDIT_NS + share_of(now - started) &&
	       cost > share_of(traps > LONG_RUN_TRAPS ? function->self_ns : ns);
}

/*
 * A large program's start-up alone can fill the node's table with paths that nobody will read. So
 * the fuller that is, the longer a function must be to keep its traps after its first call.
 */
static bool takes_too_much_room(const struct function *function)
{
	unsigned used = recorder_nr_paths();

	return used > MAX_PATHS / 4 && function->ns &&
	       function->ns / function->traps < (uint64_t)CROWDED_NS << used / (MAX_PATHS / 8) >> 2;
}

static void charge(struct function *function, uint64_t now)
{
	bool afforded = pay(now);

	function->traps++;
	if (!function->let_go && !function_plan(function)->named &&
	    (costs_too_much(function, afforded, now) || takes_too_much_room(function))) {
		function_let_go(function, NULL);
		nr_running -= nr_running > 0;
	}
}

static struct call *top(void)
{
	return this_thread.depth ? &this_thread.calls[this_thread.depth - 1] : NULL;
}

/* The recorder orders frames by a number that falls with depth, as a stack pointer does. */
static uintptr_t frame_number(const struct call *call)
{
	return UINTPTR_MAX - 1 - (uintptr_t)(call - this_thread.calls);
}

static void end_top(uint64_t now)
{
	struct call *call = &this_thread.calls[--this_thread.depth];
	uint64_t ns = MAX(now - call->began, 1);

	if (call->has_frame)
		recorder_unwind(frame_number(call) + 1);
	if (call->breakpoint)
		breakpoint_release(call->breakpoint);

	call->function->self_ns += ns - MIN(ns, call->callees_ns);
	if (top())
		top()->callees_ns += call->function->let_go ? call->callees_ns : ns;

	/* The time of a recursion counts once. */
	call->function->ns += ns - MIN(ns, call->recursion_ns);
	for (unsigned i = 1; i <= MIN(this_thread.depth, RECURSION_REACH); i++) {
		if ((call - i)->function == call->function) {
			(call - i)->recursion_ns += ns;
			break;
		}
	}
}

enum occasion {
	AT_JUMP,  /* a catch, a longjmp() or the thread's end, which may end any number of calls */
	AT_ENTRY, /* as of a destructor, while an exception is on its way */
	AT_RETURN,
};

/* A call that has ended for no reason that we know ended at no time that we know. */
static void unwind(uintptr_t place, enum occasion occasion, uint64_t now)
{
	for (struct call *call; (call = top()) && call->place < place; end_top(now)) {
		bool elsewhere = this_thread.switches || place - call->place > DEEPEST_STACK;

		if (occasion == AT_RETURN && call->place == place - sizeof(uintptr_t))
			continue;
		if (call->breakpoint && call->breakpoint->evictions != call->evictions)
			function_let_go(call->function, "its return was missed");
		else if (occasion == AT_RETURN || (occasion == AT_ENTRY && elsewhere))
			function_let_go(call->function, switches_stacks);
	}
}

void calls_unwind(uintptr_t place)
{
	unwind(place, AT_JUMP, zen_now());
}

/* Traps where @call returns to. */
static bool await(struct call *call)
{
	if (call->breakpoint)
		return true;
	call->breakpoint = breakpoint_await(call->return_address, BREAKPOINT_RETURN);
	if (!call->breakpoint)
		return false;
	call->evictions = call->breakpoint->evictions;
	call->breakpoint->charged = call->function;
	if (function_plan(call->function)->named)
		call->breakpoint->named = true;
	return true;
}

/*
 * Calls at one place are a chain of tail calls. Returns whether @name only goes on, as after
 * a thunk. One that comes round again starts anew, or the chain would grow without end.
 */
static bool join_chain(uint32_t name, uintptr_t place, uintptr_t return_address, uint64_t now)
{
	unsigned depth;

	if (top() && !(top()->jumps_out && top()->return_address == return_address))
		unwind(place + 1, AT_ENTRY, now);
	depth = this_thread.depth;
	for (unsigned i = depth; i-- && this_thread.calls[i].place == place;) {
		if (function_plan(this_thread.calls[i].function)->number != name)
			continue;
		if (i == depth - 1)
			return true;
		while (this_thread.depth > i)
			end_top(now);
	}
	return false;
}

/* Returns false if the function is not counted after all. */
static bool prepare(struct function *function)
{
	struct plan_function *shared = function_plan(function);

	if (!function->has_run) {
		if (!function_prepare(function))
			return false;
		if (!shared->number)
			shared->number =
				recorder_name(body_name(function->body),
					      NAME_FUNCTION | (shared->named ? 0 : NAME_AUTOMATIC));
		nr_running += !atomic_exchange(&function->has_run, true);
	}

	/* Overloads and clones have one name, as has the same function in another process. */
	if (function->body->roles & SITE_UNSAFE || recorder_is_let_go(shared->number))
		function_let_go(function, NULL);
	return !function->let_go;
}

static void enter(struct function *function, uintptr_t sp, uintptr_t place, uint64_t now)
{
	uint32_t name = function_plan(function)->number, roles = function->body->roles;

	/* A coroutine may start with no return address, at the very end of its stack. */
	uintptr_t return_address = sp % PAGE_SIZE ? *(const uintptr_t *)as_pointer(sp) : 0;
	bool inside;
	struct call *call;

	unwind(place, AT_ENTRY, now);
	if (join_chain(name, place, return_address, now))
		return;
	if (this_thread.depth == MAX_CALLS) {
		function_let_go(function, "calls are nested more than 16384 deep");
		return;
	}
	inside = recorder_current_function() == name;
	call = &this_thread.calls[this_thread.depth++];
	*call = (struct call){
		.function = function,
		.place = place,
		.return_address = return_address,
		.began = now,
		.has_frame = !(inside && roles & (SITE_PART | SITE_PARALLEL)),
		.jumps_out = roles & SITE_JUMPS_OUT,
	};

	/* The process ends when main() does. */
	if (call->jumps_out && !await(call) && !(roles & SITE_MAIN))
		function_let_go(function, "it may end with a jump, and its caller, such as libc, "
					  "cannot take a trap");
	if (call->has_frame)
		recorder_enter(name, frame_number(call));
}

static void leave(struct function *function, uintptr_t place, uint64_t now)
{
	unsigned i = this_thread.depth;

	while (i && this_thread.calls[i - 1].place < place)
		i--;
	if (i && this_thread.calls[i - 1].place == place)
		unwind(place + sizeof(uintptr_t), AT_RETURN, now);
	else
		function_let_go(function, switches_stacks);
}

/* Calls of other functions return there too, and it may be in a loop. */
static void reach_breakpoint(struct breakpoint *breakpoint, uintptr_t place, uint64_t now)
{
	struct function *charged = breakpoint->charged;
	unsigned i = this_thread.depth;

	while (i && this_thread.calls[i - 1].place < place - sizeof(uintptr_t))
		i--;
	if (i && this_thread.calls[i - 1].place < place)
		unwind(place, AT_RETURN, now);
	if (!charged)
		return;
	charge(charged, now);
	if (breakpoint->idle++ < IDLE_TRAPS)
		return;
	if (!breakpoint->waiting)
		breakpoint_disarm(breakpoint, false);
	else if (charged->let_go && !breakpoint->named)
		breakpoint_disarm(breakpoint, true);
}

void calls_trap(const struct trap *trap, uintptr_t sp, uintptr_t place)
{
	unsigned roles = trap->roles;
	uint64_t now;

	if (roles & SITE_ENTRY)
		roles = prepare(trap->function) ? roles | trap->function->body->roles : 0;
	now = zen_now();
	if (trap->breakpoint)
		reach_breakpoint(trap->breakpoint, place, now);
	if (roles & SITE_CATCH) {
		/* A handler is reached by no branch, so its own return may have no trap. */
		unwind(place + 1, AT_JUMP, now);
		if (top() && !top()->function->let_go)
			await(top());
		pay(now);
		return;
	}
	if (roles & SITE_ENTRY)
		enter(trap->function, sp, place, now);
	if (roles & SITE_RETURN)
		leave(trap->function, place, now);
	if (roles)
		charge(trap->function, now);

	/* Their returns have no traps now, and their time is their callers' anyway. */
	while (top() && top()->function->let_go)
		end_top(now);
}
