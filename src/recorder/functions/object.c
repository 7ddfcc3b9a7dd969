// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/functions/object.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/user.h>

#include "recorder/functions/ask.h"
#include "recorder/functions/raw.h"
#include "recorder/functions/thread.h"

#define MAX_OBJECTS 4096
#define MB (1L << 20)
#define GB (1L << 30)
#define NEAR (GB + GB / 2) /* leaves room for an object's data, within 32 bits */

static struct object objects[MAX_OBJECTS];
static _Atomic unsigned nr_objects;

unsigned objects_count(void)
{
	return nr_objects;
}

struct object *object_at(unsigned index)
{
	return &objects[index];
}

struct object *object_of(uintptr_t address)
{
	for (unsigned i = 0, count = nr_objects; i < count; i++)
		if (address - (uintptr_t)objects[i].text < objects[i].text_size &&
		    objects[i].loaded)
			return &objects[i];
	return NULL;
}

static size_t stubs_size(const struct plan *plan)
{
	return roundup((plan->nr_functions + BREAKPOINT_SLOTS) * sizeof(struct stub), PAGE_SIZE);
}

bool object_has_insn(const struct object *object, uint32_t offset, const struct insn *insn)
{
	const uint8_t *original = object->text + offset;

	return insn->length && *original == insn->first &&
	       insn_checksum(insn, original) == insn->checksum;
}

bool object_can_run_insn(const struct object *object, uint32_t offset, const struct insn *insn)
{
	int32_t relative;

	memcpy(&relative, insn->code + insn->relative_at, sizeof(relative));
	return !insn->relative_at ||
	       labs((long)object->text + offset + relative - (long)object->stubs) <
		       INT32_MAX - (long)stubs_size(object->plan);
}

static char *map_at(long hint, size_t size, const struct object *near)
{
	long got = RAW(SYS_mmap, hint, size, PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);

	if (got < 0)
		return NULL;
	if (!near || labs(got - (long)near->text) < NEAR)
		return as_pointer((uintptr_t)got);
	RAW(SYS_munmap, got, size);
	return NULL;
}

/* Above an executable is its heap. Far off, only the instructions that are not relative can run. */
static char *map_near(const struct object *object, size_t size)
{
	long lowest = (long)(((uintptr_t)object->text - object->plan->text_address +
			      object->plan->lowest_address) &
			     PAGE_MASK);
	char *memory = map_at(0, size, object);

	for (long gap = PAGE_SIZE; !memory && gap < GB && lowest - gap - (long)size > MB; gap *= 2)
		memory = map_at(lowest - gap - (long)size, size, object);
	if (!memory)
		memory = map_at(lowest + GB, size, object);
	return memory ? memory : map_at(0, size, NULL);
}

static const char *give_memory(struct object *object)
{
	const struct plan *plan = object->plan;
	size_t functions_size = plan->nr_functions * sizeof(struct function);
	char *memory =
		map_near(object, stubs_size(plan) +
					 roundup(functions_size + BREAKPOINT_SLOTS *
									  sizeof(struct breakpoint),
						 PAGE_SIZE));

	if (!memory)
		return "it has no free memory";
	if (RAW(SYS_mprotect, memory, stubs_size(plan), PROT_READ | PROT_WRITE | PROT_EXEC))
		return "the system lets no memory be both written and run";
	object->stubs = (struct stub *)memory;
	object->functions = (struct function *)(memory + stubs_size(plan));
	object->breakpoints = (struct breakpoint *)(memory + stubs_size(plan) + functions_size);
	return NULL;
}

static bool has_segment(const struct dl_phdr_info *info, uintptr_t address, size_t size)
{
	for (const ElfW(Phdr) *s = info->dlpi_phdr; s < info->dlpi_phdr + info->dlpi_phnum; s++)
		if (s->p_type == PT_LOAD && address >= s->p_vaddr &&
		    address + size <= s->p_vaddr + s->p_filesz)
			return true;
	return false;
}

/* A library that is opened again and again mostly comes back to its old place. */
static bool revive(const struct dl_phdr_info *info, uint32_t id)
{
	for (struct object *o = objects; o < objects + nr_objects; o++) {
		if (o->id != id || o->headers != info->dlpi_phdr ||
		    (uintptr_t)o->text != info->dlpi_addr + o->plan->text_address)
			continue;
		o->loaded = o->listed = true;
		return true;
	}
	return false;
}

static const char *add(const struct dl_phdr_info *info, uint32_t id, int plan_fd)
{
	struct object *object = &objects[nr_objects];
	long plan;
	const char *fault;

	if (nr_objects == MAX_OBJECTS)
		return "it has loaded more than 4096 libraries";
	plan = RAW(SYS_mmap, NULL, RAW(SYS_lseek, plan_fd, 0, SEEK_END), PROT_READ | PROT_WRITE,
		   MAP_SHARED, plan_fd);
	if (plan < 0)
		return "it has no free memory or descriptor";
	object->plan = as_pointer((uintptr_t)plan);
	object->id = id;
	object->headers = info->dlpi_phdr;
	object->text = as_pointer(info->dlpi_addr + object->plan->text_address);
	object->text_size = object->plan->text_size;
	if (object->text_size && !has_segment(info, object->plan->text_address, object->text_size))
		return "one of its files is not the one that was loaded";
	fault = give_memory(object);
	if (fault)
		return fault;
	object->loaded = object->listed = true;
	nr_objects++;
	return NULL;
}

static const char *load(const struct dl_phdr_info *info)
{
	static struct reply reply; /* the loader's lock is held */
	const char *path = *info->dlpi_name ? info->dlpi_name : "/proc/self/exe", *fault = NULL;
	bool own = has_segment(info, (uintptr_t)load - info->dlpi_addr, 1);
	int file = (int)RAW(SYS_open, path, O_RDONLY | O_CLOEXEC), fd = file;

	if (file < 0)
		return "one of its files cannot be read";
	if (!ask(own ? REQUEST_OWN_PLAN : REQUEST_PLAN, 0, 0, &fd, &reply))
		fault = "the process that reads symbols cannot be reached";
	else if (*reply.text)
		fault = reply.text;
	else if (!revive(info, reply.object))
		fault = add(info, reply.object, fd);
	RAW(SYS_close, file);
	RAW(SYS_close, fd);
	return fault;
}

struct update {
	unsigned last_found;
	const char *fault;
};

static int visit(struct dl_phdr_info *info, size_t size, void *arg)
{
	struct update *update = arg;
	unsigned count = nr_objects;

	(void)size;
	for (unsigned i = 0; i < count; i++) {
		struct object *object = &objects[(update->last_found + i) % count];

		if (object->loaded && object->headers == info->dlpi_phdr) {
			update->last_found = (unsigned)(object - objects);
			object->listed = true;
			return 0;
		}
	}

	/* The vDSO has no file. */
	if (!update->fault &&
	    (uintptr_t)info->dlpi_phdr / PAGE_SIZE != getauxval(AT_SYSINFO_EHDR) / PAGE_SIZE)
		update->fault = load(info);
	return 0;
}

const char *objects_update(void)
{
	struct update update = { 0 };

	dl_iterate_phdr(visit, &update);
	code_lock();
	for (struct object *o = objects; o < objects + nr_objects; o++) {
		if (o->loaded && !o->listed) {
			o->loaded = o->armed = false;
			for (unsigned i = 0; i < BREAKPOINT_SLOTS && o->nr_breakpoints; i++)
				if (o->breakpoints[i].armed)
					o->breakpoints[i].armed = false;
		}
		o->listed = false;
	}
	code_unlock();
	return update.fault;
}
