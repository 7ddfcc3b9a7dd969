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

static _Atomic bool stopped;

bool traps_stopped(void)
{
	return stopped;
}

static const struct site *find_site(const struct object *object, uint32_t offset)
{
	const struct site *sites = plan_sites(object->plan);
	uint32_t low = 0, high = object->plan->nr_sites;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (sites[middle].offset == offset)
			return &sites[middle];
		if (sites[middle].offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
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

bool trap_find(uintptr_t address, struct trap *trap)
{
	struct object *object = object_of(address);
	const struct site *site;
	struct breakpoint *breakpoint;
	struct stub *stub;
	uint32_t offset;

	if (!object)
		return false;
	offset = (uint32_t)(address - (uintptr_t)object->text);
	site = find_site(object, offset);
	breakpoint = find_breakpoint(object, offset);
	trap->breakpoint = offset && breakpoint->offset == offset && breakpoint->insn.length
				   ? breakpoint
				   : NULL;
	if (!site && !trap->breakpoint)
		return false;
	trap->function = site ? &object->functions[site->function] : NULL;
	trap->roles = site && !trap->function->let_go ? site->roles : 0;
	if (site && !trap->function->object)
		trap->function->object = object;
	stub = object->stubs + (site ? site - plan_sites(object->plan)
				     : object->plan->nr_sites + (breakpoint - object->breakpoints));
	if (!stub->ready)
		fill_stub(stub, site ? &site->insn : &breakpoint->insn, address);
	trap->stub = (uintptr_t)stub->code;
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

/* The byte at @offset is a trap if it is @awaited as a breakpoint, or is the site of a function. */
static bool set_byte(struct object *object, uint32_t offset, const struct insn *insn, bool awaited)
{
	const struct site *site = find_site(object, offset);
	bool trapped =
		awaited || (site && object->armed && !object->functions[site->function].let_go);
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

/* Taking traps out covers functions that another thread is just letting go. */
static bool set_sites(struct object *object, bool armed)
{
	const struct site *sites = plan_sites(object->plan);

	if (object->plan->nr_sites && !set_writable(object->text, object->text_size, true))
		return false;
	for (uint32_t i = 0; i < object->plan->nr_sites; i++)
		if (!armed || !object->functions[sites[i].function].let_go)
			object->text[sites[i].offset] = armed ? INT3 : sites[i].insn.first;
	if (object->plan->nr_sites)
		set_writable(object->text, object->text_size, false);
	object->armed = armed;
	return true;
}

static void drop_row(const struct plan_function *function)
{
	if (function->number)
		recorder_let_go(function->number);
}

static const char *arm(struct object *object)
{
	const struct site *sites = plan_sites(object->plan);

	for (const struct site *site = sites; site < sites + object->plan->nr_sites; site++) {
		struct function *function = &object->functions[site->function];

		/* Something else has patched it, such as a uprobe; or the file was replaced. */
		if (!object_has_insn(object, site->offset, &site->insn))
			return "its code in memory differs from its files";
		if (!object_can_run_insn(object, site->offset, &site->insn)) {
			function->object = object;
			function_let_go(function, "there is no free memory near its code");
		}
	}
	return set_sites(object, true) ? NULL : "the system does not let its code be changed";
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
		set_sites(object, false);
	for (uint32_t i = 0; i < object->plan->nr_functions; i++) {
		object->functions[i].let_go = true;
		drop_row(&plan_functions(object->plan)[i]);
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

struct plan_function *function_plan(const struct function *function)
{
	return plan_functions(function->object->plan) + (function - function->object->functions);
}

const char *function_text(const struct function *function)
{
	return plan_names(function->object->plan) + function_plan(function)->name;
}

void function_let_go(struct function *function, const char *why)
{
	struct object *object = function->object;
	const struct site *sites = plan_sites(object->plan);

	if (atomic_exchange(&function->let_go, true))
		return;
	drop_row(function_plan(function));
	code_lock();
	for (uint32_t i = function_plan(function)->first_site; i != PLAN_NONE; i = sites[i].next)
		set_byte(object, sites[i].offset, &sites[i].insn,
			 find_breakpoint(object, sites[i].offset)->armed);
	code_unlock();
	if (why && function_plan(function)->named)
		ask_to_warn(function_text(function), " is not counted: ", why);
}

static bool fetch_insn(struct object *object, uint32_t offset, enum breakpoint_kind kind,
		       struct insn *insn)
{
	struct shared_insn *shared = &object->plan->shared_insns[offset % SHARED_INSNS];
	struct reply reply;

	if (offset && shared->offset == offset) {
		*insn = shared->insn;
		return true;
	}
	if (!ask(kind == BREAKPOINT_RETURN ? REQUEST_RETURN_INSN : REQUEST_INSN, object->id, offset,
		 NULL, &reply))
		return false;
	*insn = reply.insn;
	if (!atomic_exchange(&shared->taken, true)) {
		shared->insn = *insn;
		shared->offset = offset;
	}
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
		if ((find_site(object, offset) || object_has_insn(object, offset, &insn)) &&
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
