// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/functions/traps.h"

#include <errno.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/user.h>

#include "recorder/functions/ask.h"
#include "recorder/functions/raw.h"
#include "recorder/functions/thread.h"

#define MODRM_PUSH 0x35 /* FF /6, of an address relative to %rip */
#define MODRM_JMP 0x25	/* FF /4, likewise */

/* Something else has patched it, such as a uprobe; or the file was replaced. */
static const char differs[] = "its code in memory differs from its files";
static const char unchangeable[] = "the system does not let its code be changed";

static _Atomic bool stopped;

bool traps_stopped(void)
{
	return stopped;
}

/* Does what any return with a trap would do. An unwinder can go on from it. */
void plain_return(void) __attribute__((visibility("hidden")));
__asm__(".pushsection .text\n"
	"plain_return: .cfi_startproc\n"
	"ret\n"
	".cfi_endproc\n"
	".popsection");

/* The last function whose entry is not after @offset, or NULL. */
static struct function *find_function(struct object *object, uint32_t offset)
{
	uint32_t low = 0, high = object->plan->nr_functions;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (object->plan->functions[middle].entry.offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	if (!object->functions[low - 1].object)
		object->functions[low - 1].object = object;
	return &object->functions[low - 1];
}

static uint32_t index_of(const struct function *function)
{
	return (uint32_t)(function - function->object->functions);
}

struct plan_function *function_plan(const struct function *function)
{
	return &function->object->plan->functions[index_of(function)];
}

static const struct site *find_among(const struct site *sites, uint32_t count, uint32_t offset)
{
	for (uint32_t i = 0; i < count; i++)
		if (sites[i].offset == offset)
			return &sites[i];
	return NULL;
}

/* SITE_ENTRY, SITE_CATCH, SITE_RETURN or 0. */
static unsigned role_at(const struct function *function, uint32_t offset)
{
	const struct body *body = function ? function->body : NULL;

	if (function && function_plan(function)->entry.offset == offset)
		return function_plan(function)->is_catch ? SITE_CATCH : SITE_ENTRY;
	return body && find_among(body->sites, body->nr_returns, offset) ? SITE_RETURN : 0;
}

/* The slot that has @offset, or else the free one for it. */
static struct breakpoint *find_breakpoint(const struct object *object, uint32_t offset)
{
	uint32_t slot = offset % (BREAKPOINT_SLOTS - 1), there;

	while ((there = object->breakpoints[slot].offset) && there != offset)
		slot = (slot + 1) % BREAKPOINT_SLOTS;
	return &object->breakpoints[slot];
}

/* Through a volatile pointer, or the compiler might call a memcpy() that has a trap. */
static volatile uint8_t *put_word(volatile uint8_t *at, uint32_t word)
{
	for (int shift = 0; shift < 32; shift += 8)
		*at++ = (uint8_t)(word >> shift);
	return at;
}

static volatile uint8_t *put_use_of_next(struct stub *stub, volatile uint8_t *at, uint8_t modrm)
{
	*at++ = 0xff;
	*at++ = modrm;
	return put_word(at, (uint32_t)((uintptr_t)&stub->next - (uintptr_t)at - sizeof(int32_t)));
}

/* Threads may do this at once, and run the stub meanwhile: each byte only ever gets one value. */
static void fill_stub(struct stub *stub, const struct insn *insn, uintptr_t address)
{
	volatile uint8_t *at = stub->code;
	uintptr_t next = address + insn->length, end;

	if (insn->is_call)
		at = put_use_of_next(stub, at, MODRM_PUSH);
	end = (uintptr_t)at + insn->code_length;
	for (unsigned i = 0; i < insn->code_length; i++) {
		uint32_t relative;

		if (!i || i != insn->relative_at) {
			*at++ = insn->code[i];
			continue;
		}
		__builtin_memcpy(&relative, insn->code + i, sizeof(relative));
		at = put_word(at, relative + (uint32_t)(next - end));
		i += sizeof(relative) - 1;
	}
	put_use_of_next(stub, at, MODRM_JMP);
	stub->length = insn->length;
	stub->next = next;
	stub->ready = true;
}

static uintptr_t stub_for(struct stub *stub, const struct insn *insn, uintptr_t address)
{
	if (!stub->ready)
		fill_stub(stub, insn, address);
	return (uintptr_t)stub->code;
}

bool trap_find(uintptr_t address, struct trap *trap)
{
	struct object *object = object_of(address);
	struct breakpoint *breakpoint;
	uint32_t offset;

	if (!object)
		return false;
	offset = (uint32_t)(address - (uintptr_t)object->text);
	trap->function = find_function(object, offset);
	trap->roles = role_at(trap->function, offset);
	breakpoint = find_breakpoint(object, offset);
	trap->breakpoint =
		breakpoint->offset == offset && breakpoint->insn.length ? breakpoint : NULL;
	if (trap->roles == SITE_RETURN)
		trap->stub = (uintptr_t)plain_return;
	else if (trap->roles)
		trap->stub = stub_for(object->stubs + index_of(trap->function),
				      &function_plan(trap->function)->entry.insn, address);
	else if (trap->breakpoint)
		trap->stub = stub_for(object->stubs + object->plan->nr_functions +
					      (breakpoint - object->breakpoints),
				      &breakpoint->insn, address);
	else
		return false;
	if (trap->roles && trap->function->let_go)
		trap->roles = 0;
	return true;
}

uintptr_t trap_origin(uintptr_t address)
{
	for (unsigned i = 0; i < objects_count(); i++) {
		const struct object *object = object_at(i);
		const struct stub *stub = as_pointer(address);

		if (address >= (uintptr_t)object->stubs && address < (uintptr_t)object->functions &&
		    !((address - (uintptr_t)object->stubs) % sizeof(*stub)))
			return stub->next - stub->length;
	}
	return 0;
}

/* It stays executable, as other threads may be running there. */
static bool set_writable(const uint8_t *start, size_t size, bool writable)
{
	uintptr_t page = (uintptr_t)start & PAGE_MASK;

	return !RAW(SYS_mprotect, page, (uintptr_t)start + size - page,
		    PROT_READ | PROT_EXEC | (writable ? PROT_WRITE : 0));
}

/* The byte at @offset is a trap if it is @awaited as a breakpoint, or if its function has one. */
static bool set_byte(struct object *object, uint32_t offset, const struct insn *insn, bool awaited)
{
	const struct function *function = find_function(object, offset);
	bool trapped = awaited || (object->armed && role_at(function, offset) && !function->let_go);
	uint8_t *byte = object->text + offset, value = trapped ? INT3 : insn->first;

	if (!object->loaded)
		return false;
	if (*byte == value)
		return true;
	if (!set_writable(byte, 1, true))
		return false;
	*byte = value;
	set_writable(byte, 1, false);
	return true;
}

static bool set_site(struct object *object, const struct site *site)
{
	return set_byte(object, site->offset, &site->insn,
			find_breakpoint(object, site->offset)->armed);
}

static bool set_returns(struct object *object, const struct body *body)
{
	bool set = true;

	for (uint32_t i = 0; body && i < body->nr_returns; i++)
		set &= set_site(object, &body->sites[i]);
	return set;
}

/* Taking traps out covers functions that another thread is just letting go. */
static bool set_all(struct object *object, bool armed)
{
	const struct plan *plan = object->plan;

	if (plan->nr_functions && !set_writable(object->text, object->text_size, true))
		return false;
	object->armed = armed;
	for (uint32_t i = 0; i < plan->nr_functions; i++) {
		const struct site *entry = &plan->functions[i].entry;

		if (!armed || !object->functions[i].let_go)
			object->text[entry->offset] = armed ? INT3 : entry->insn.first;
	}
	if (plan->nr_functions)
		set_writable(object->text, object->text_size, false);
	for (uint32_t i = 0; i < plan->nr_functions; i++)
		set_returns(object, object->functions[i].body);
	return true;
}

static void drop_row(const struct plan_function *function)
{
	if (function->number)
		recorder_let_go(function->number);
}

static const char *arm(struct object *object)
{
	for (uint32_t i = 0; i < object->plan->nr_functions; i++) {
		const struct site *entry = &object->plan->functions[i].entry;

		if (!object_has_insn(object, entry->offset, &entry->insn))
			return differs;
		if (!object_can_run_insn(object, entry->offset, &entry->insn))
			function_let_go(find_function(object, entry->offset),
					"there is no free memory near its code");
	}
	return set_all(object, true) ? NULL : unchangeable;
}

void traps_update(void)
{
	const char *fault = objects_update();

	code_lock();
	for (unsigned i = 0; i < objects_count() && !fault && !stopped; i++)
		if (object_at(i)->loaded && !object_at(i)->armed)
			fault = arm(object_at(i));
	code_unlock();
	if (fault)
		traps_stop(fault);
}

static void strip(struct object *object)
{
	if (object->armed)
		set_all(object, false);
	for (uint32_t i = 0; i < object->plan->nr_functions; i++) {
		object->functions[i].let_go = true;
		drop_row(&object->plan->functions[i]);
	}
	for (unsigned i = 0; i < BREAKPOINT_SLOTS && object->nr_breakpoints; i++)
		if (object->breakpoints[i].armed)
			breakpoint_disarm(&object->breakpoints[i], true);
}

void traps_stop(const char *why)
{
	struct critical critical = critical_begin();
	bool first;

	code_lock();
	first = !stopped;
	if (objects_count() && (!atomic_exchange(&object_at(0)->plan->abandoned, true) || first))
		for (unsigned i = 0; i < objects_count(); i++)
			strip(object_at(i));
	stopped = true;
	code_unlock();
	if (first && why)
		ask_to_warn(program_invocation_short_name, "'s functions are not counted: ", why);
	critical_end(critical);
}

bool traps_follow_others(void)
{
	if (!stopped && objects_count() && object_at(0)->plan->abandoned)
		traps_stop(NULL);
	return stopped;
}

static const char *arm_returns(struct function *function, const struct body *body)
{
	struct object *object = function->object;

	for (const struct site *site = body->sites; site < body->sites + body->nr_returns; site++)
		if (!object_has_insn(object, site->offset, &site->insn) &&
		    !find_breakpoint(object, site->offset)->armed)
			return differs;
	function->body = body;
	return set_returns(object, body) ? NULL : unchangeable;
}

bool function_prepare(struct function *function)
{
	struct object *object = function->object;
	const char *fault = NULL;
	const struct body *body;
	struct reply reply;

	if (!function_plan(function)->body)
		ask(REQUEST_BODY, object->id, index_of(function), NULL, &reply);
	body = plan_body(object->plan, index_of(function));
	code_lock();
	if (!body)
		fault = "the process that reads symbols cannot be reached";
	else if (!function->body)
		fault = arm_returns(function, body);
	code_unlock();
	if (fault)
		traps_stop(fault);
	return !fault;
}

void function_let_go(struct function *function, const char *why)
{
	const struct plan_function *shared = function_plan(function);
	const struct body *body = plan_body(function->object->plan, index_of(function));

	if (atomic_exchange(&function->let_go, true))
		return;
	drop_row(shared);
	code_lock();
	set_site(function->object, &shared->entry);
	set_returns(function->object, function->body);
	code_unlock();
	if (why && shared->named && body)
		ask_to_warn(body_name(body), " is not counted: ", why);
}

/* Most callers have run, and then their body has it. */
static bool fetch_insn(struct object *object, uint32_t offset, enum breakpoint_kind kind,
		       struct insn *insn)
{
	const struct function *caller = find_function(object, offset);
	const struct body *body = caller ? caller->body : NULL;
	const struct site *site =
		body ? find_among(body->sites + body->nr_returns, body->nr_after_calls, offset)
		     : NULL;
	struct reply reply;

	if (!site && !ask(kind == BREAKPOINT_RETURN ? REQUEST_RETURN_INSN : REQUEST_INSN,
			  object->id, offset, NULL, &reply))
		return false;
	*insn = site ? site->insn : reply.insn;
	return true;
}

/* A slot whose instruction has no length remembers that no trap can go there. */
static struct breakpoint *add_breakpoint(struct object *object, uint32_t offset,
					 enum breakpoint_kind kind)
{
	struct breakpoint *breakpoint;
	struct insn insn;

	if (!fetch_insn(object, offset, kind, &insn))
		return NULL;
	code_lock();
	breakpoint = find_breakpoint(object, offset);
	if (!breakpoint->offset && object->nr_breakpoints < BREAKPOINT_SLOTS / 4 * 3) {
		if ((role_at(find_function(object, offset), offset) ||
		     object_has_insn(object, offset, &insn)) &&
		    object_can_run_insn(object, offset, &insn))
			breakpoint->insn = insn;
		breakpoint->object = object;
		breakpoint->kind = kind;
		breakpoint->offset = offset;
		object->nr_breakpoints++;
	}
	code_unlock();
	return breakpoint;
}

struct breakpoint *breakpoint_await(uintptr_t address, enum breakpoint_kind kind)
{
	struct object *object = object_of(address);
	struct breakpoint *breakpoint;
	uint32_t offset;
	bool armed;

	if (!object || (kind == BREAKPOINT_RETURN && !object->plan->takes_return_traps))
		return NULL;
	offset = (uint32_t)(address - (uintptr_t)object->text);
	breakpoint = find_breakpoint(object, offset);
	if (breakpoint->offset != offset)
		breakpoint = add_breakpoint(object, offset, kind);
	if (!breakpoint || breakpoint->offset != offset || !breakpoint->insn.length)
		return NULL;
	breakpoint->idle = 0;
	breakpoint->waiting++;
	if (breakpoint->armed)
		return breakpoint;

	/* Other threads rely on it as soon as they see that it is armed. */
	code_lock();
	armed = !stopped && set_byte(object, offset, &breakpoint->insn, true);
	breakpoint->armed = armed;
	code_unlock();
	if (!armed)
		breakpoint->waiting--;
	return armed ? breakpoint : NULL;
}

void breakpoint_release(struct breakpoint *breakpoint)
{
	breakpoint->waiting--;
}

/* Either this sees a new waiter, or the waiter sees that it is not armed and takes the lock. */
void breakpoint_disarm(struct breakpoint *breakpoint, bool regardless)
{
	code_lock();
	if (atomic_exchange(&breakpoint->armed, false)) {
		if (breakpoint->waiting && !regardless) {
			breakpoint->armed = true;
		} else {
			breakpoint->evictions += regardless;
			set_byte(breakpoint->object, breakpoint->offset, &breakpoint->insn, false);
		}
	}
	code_unlock();
}
