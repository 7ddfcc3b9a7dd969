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
static struct landing *find_landing(const struct object *object, uint32_t offset)
{
	uint32_t slot = offset % (LANDING_SLOTS - 1), there;

	while ((there = object->landings[slot].offset) && there != offset)
		slot = (slot + 1) % LANDING_SLOTS;
	return &object->landings[slot];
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
static void fill_stub(struct stub *stub, const struct step *step, uintptr_t address)
{
	volatile uint8_t *at = stub->code;
	uintptr_t next = address + step->length, end;

	if (step->is_call)
		at = put_use_of_next(stub, at, MODRM_PUSH);
	end = (uintptr_t)at + step->code_length;
	for (unsigned i = 0; i < step->code_length; i++) {
		uint32_t relative;

		if (!i || i != step->relative_at) {
			*at++ = step->code[i];
			continue;
		}
		__builtin_memcpy(&relative, step->code + i, sizeof(relative));
		at = put_word(at, relative + (uint32_t)(next - end));
		i += sizeof(relative) - 1;
	}
	put_use_of_next(stub, at, MODRM_JMP);
	stub->length = step->length;
	stub->next = next;
	stub->ready = true;
}

bool trap_find(uintptr_t address, struct trap *trap)
{
	struct object *object = object_of(address);
	const struct site *site;
	struct landing *landing;
	struct stub *stub;
	uint32_t offset;

	if (!object)
		return false;
	offset = (uint32_t)(address - (uintptr_t)object->text);
	site = find_site(object, offset);
	landing = find_landing(object, offset);
	trap->landing =
		offset && landing->offset == offset && landing->step.length ? landing : NULL;
	if (!site && !trap->landing)
		return false;
	trap->function = site ? &object->functions[site->function] : NULL;
	trap->roles = site && !trap->function->let_go ? site->roles : 0;
	if (site && !trap->function->object)
		trap->function->object = object;
	stub = object->stubs + (site ? site - plan_sites(object->plan)
				     : object->plan->nr_sites + (landing - object->landings));
	if (!stub->ready)
		fill_stub(stub, site ? &site->step : &landing->step, address);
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

/* The byte at @offset is a trap if it is @awaited as a landing, or is the site of a function. */
static bool set_byte(struct object *object, uint32_t offset, const struct step *step, bool awaited)
{
	const struct site *site = find_site(object, offset);
	bool trapped =
		awaited || (site && object->armed && !object->functions[site->function].let_go);
	uint8_t *byte = object->text + offset, value = trapped ? INT3 : step->first;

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
			object->text[sites[i].offset] = armed ? INT3 : sites[i].step.first;
	if (object->plan->nr_sites)
		set_writable(object->text, object->text_size, false);
	object->armed = armed;
	return true;
}

static void drop_row(struct function *function)
{
	function->let_go = true;
	if (function->name)
		recorder_let_go(function->name);
}

static const char *arm(struct object *object)
{
	const struct site *sites = plan_sites(object->plan);

	for (const struct site *site = sites; site < sites + object->plan->nr_sites; site++) {
		struct function *function = &object->functions[site->function];

		/* Something else has patched it, such as a uprobe; or the file was replaced. */
		if (!object_has_step(object, site->offset, &site->step))
			return "its code in memory differs from its files";
		if (!object_can_run_step(object, site->offset, &site->step)) {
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
	for (uint32_t i = 0; i < object->plan->nr_functions; i++)
		drop_row(&object->functions[i]);
	for (unsigned i = 0; i < LANDING_SLOTS && object->nr_landings; i++)
		if (object->landings[i].armed)
			landing_disarm(&object->landings[i], true);
}

void traps_stop(const char *why)
{
	struct interlude interlude = interlude_begin();
	bool first;

	code_lock();
	first = !stopped;
	for (unsigned i = 0; first && i < objects_count(); i++)
		strip(object_at(i));
	stopped = true;
	code_unlock();
	if (first && why)
		ask_to_warn(program_invocation_short_name, "'s functions are not counted: ", why);
	interlude_end(interlude);
}

const struct plan_function *function_plan(const struct function *function)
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
	drop_row(function);
	code_lock();
	for (uint32_t i = function_plan(function)->first_site; i != PLAN_NONE; i = sites[i].next)
		set_byte(object, sites[i].offset, &sites[i].step,
			 find_landing(object, sites[i].offset)->armed);
	code_unlock();
	if (why && function_plan(function)->named)
		ask_to_warn(function_text(function), " is not counted: ", why);
}

/* A slot whose step has no length remembers that no trap can go there. */
static struct landing *add_landing(struct object *object, uint32_t offset, enum landing_kind kind)
{
	const struct site *site = find_site(object, offset);
	struct landing *landing;
	struct reply reply;

	if (!ask(kind == LANDING_RETURN ? REQUEST_RETURN_STEP : REQUEST_STEP, object->id, offset,
		 NULL, &reply))
		return NULL;
	code_lock();
	landing = find_landing(object, offset);
	if (!landing->offset && object->nr_landings < LANDING_SLOTS / 4 * 3) {
		if ((site || object_has_step(object, offset, &reply.step)) &&
		    object_can_run_step(object, offset, &reply.step))
			landing->step = reply.step;
		landing->object = object;
		landing->kind = kind;
		landing->offset = offset;
		object->nr_landings++;
	}
	code_unlock();
	return landing;
}

struct landing *landing_await(uintptr_t address, enum landing_kind kind)
{
	struct object *object = object_of(address);
	struct landing *landing;
	uint32_t offset;
	bool armed;

	if (!object || (kind == LANDING_RETURN && !object->plan->takes_return_traps))
		return NULL;
	offset = (uint32_t)(address - (uintptr_t)object->text);
	landing = find_landing(object, offset);
	if (landing->offset != offset)
		landing = add_landing(object, offset, kind);
	if (!landing || landing->offset != offset || !landing->step.length)
		return NULL;
	landing->idle = 0;
	landing->waiting++;
	if (landing->armed)
		return landing;

	/* Other threads rely on it as soon as they see that it is armed. */
	code_lock();
	armed = !stopped && set_byte(object, offset, &landing->step, true);
	landing->armed = armed;
	code_unlock();
	if (!armed)
		landing->waiting--;
	return armed ? landing : NULL;
}

void landing_release(struct landing *landing)
{
	landing->waiting--;
}

/* Either this sees a new waiter, or the waiter sees that it is not armed and takes the lock. */
void landing_disarm(struct landing *landing, bool regardless)
{
	code_lock();
	if (atomic_exchange(&landing->armed, false)) {
		if (landing->waiting && !regardless) {
			landing->armed = true;
		} else {
			landing->evictions += regardless;
			set_byte(landing->object, landing->offset, &landing->step, false);
		}
	}
	code_unlock();
}
