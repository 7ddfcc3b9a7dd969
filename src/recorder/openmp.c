// SPDX-License-Identifier: BSD-3-Clause
/*
 * Puts the workers of a parallel section in the region that began it. libgomp has no interface for
 * tools, so its entry points are wrapped. LLVM's and Intel's runtimes tell us through OMPT.
 */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "recorder/stack.h"

#define CACHED_BODIES 8

typedef void body_fn(void *data);

struct section {
	void *reductions; /* GOMP_parallel_reductions() takes this from the start of its data */
	body_fn *body;
	void *data;
	const struct thread *master;
	uint32_t path;
};

static uint32_t path_here(void)
{
	uint32_t path = PATH_ROOT;

	if (recorder_claim()) {
		path = self->nr_frames ? stack_path() : thread_whereabouts(self->account.slot);
		recorder_release();
	}
	return path;
}

static bool join(uint32_t path)
{
	if (!recorder_claim())
		return false;
	stack_join_section(path);
	recorder_release();
	return true;
}

static void leave(void)
{
	if (!recorder_claim())
		return;
	stack_leave_section();
	recorder_release();
}

static void run_body(void *arg)
{
	const struct section *section = arg;
	bool joined = section->master != self && join(section->path);

	section->body(section->data);
	if (joined)
		leave();
}

/* A runtime that came with the program is first in every library's scope. */
static bool has_first_runtime;

static __attribute__((constructor)) void find_first_runtime(void)
{
	has_first_runtime = dlsym(RTLD_NEXT, "GOMP_parallel");
	dlerror();
}

/* @symbol as the loaded @file and its dependencies define it. That file then stays loaded. */
static void *defined_by(const char *file, const char *symbol)
{
	void *handle = *file ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : NULL;

	return handle ? dlsym(handle, symbol) : NULL;
}

static uintptr_t dynamic_value(const struct link_map *object, long tag)
{
	const ElfW(Dyn) *entry = object->l_ld;

	while (entry->d_tag && entry->d_tag != tag)
		entry++;
	return entry->d_tag ? entry->d_un.d_val : 0;
}

/* glibc adds the load address to these on most processors. */
static const void *dynamic_table(const struct link_map *object, long tag)
{
	uintptr_t address = dynamic_value(object, tag);

	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	return (void *)(address < object->l_addr ? address + object->l_addr : address);
}

/* @symbol in the runtime to which one of @object's relocations in @tag has been bound, or NULL. */
static void *bound_by(const struct link_map *object, long tag, long size_tag, const char *symbol)
{
	const ElfW(Rela) *relocations = dynamic_table(object, tag);
	const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
	const char *names = dynamic_table(object, DT_STRTAB);

	for (size_t i = dynamic_value(object, size_tag) / sizeof(*relocations); i--;) {
		const char *name = names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
		// NOLINTNEXTLINE(performance-no-int-to-ptr)
		void *const *slot = (void *)(object->l_addr + relocations[i].r_offset);
		struct link_map *target;
		Dl_info info;

		/* The GOMP_parallel ones are bound to us, and a lazy one points into @object. */
		if ((strncmp(name, "omp_", 4) == 0 ||
		     (strncmp(name, "GOMP_", 5) == 0 && strncmp(name, "GOMP_parallel", 13) != 0)) &&
		    dladdr1(*slot, &info, (void **)&target, RTLD_DL_LINKMAP) && target != object)
			return defined_by(target->l_name, symbol);
	}
	return NULL;
}

/*
 * Libraries that are opened later, as Python's modules are, may each have a runtime of their own.
 * A section must start in the one that its body calls, or each thread takes itself for the only
 * one. Where nothing is bound yet, this looks where the loader will.
 */
static void *find_runtime(body_fn *body, const char *symbol)
{
	struct link_map *object;
	void *entry = NULL, *own = NULL;
	Dl_info info;

	if (dladdr1((void *)body, &info, (void **)&object, RTLD_DL_LINKMAP)) {
		own = defined_by(object->l_name, symbol); /* so @body's address stays its own */
		entry = bound_by(object, DT_JMPREL, DT_PLTRELSZ, symbol);
		entry = entry ? entry : bound_by(object, DT_RELA, DT_RELASZ, symbol);
	}
	entry = entry ? entry : dlsym(RTLD_NEXT, symbol);
	entry = entry ? entry : own;
	entry = entry ? entry : defined_by("libgomp.so.1", symbol);
	if (!entry) {
		fprintf(stderr, RECORDER_LIBRARY ": cannot find the OpenMP runtime's %s\n", symbol);
		abort();
	}
	return entry;
}

static void *runtime_entry(void *_Atomic *first, body_fn *body, const char *symbol)
{
	static THREAD_LOCAL struct {
		body_fn *body;
		void *entry;
	} cache[CACHED_BODIES];
	size_t index = (uintptr_t)body / 16 % CACHED_BODIES;

	if (has_first_runtime && next_definition(first, symbol))
		return *first;
	if (cache[index].body != body) {
		cache[index].entry = find_runtime(body, symbol);
		cache[index].body = body;
	}
	return cache[index].entry;
}

#define UNPACK(...) __VA_ARGS__

#define WRAP(type, function, first_word, parameters, arguments)                               \
	EXPORT type function(body_fn *body, void *data, unsigned threads, UNPACK parameters); \
	type function(body_fn *body, void *data, unsigned threads, UNPACK parameters)         \
	{                                                                                     \
		static void *_Atomic first;                                                   \
		typeof(&function) next = runtime_entry(&first, body, #function);              \
		uint32_t path = path_here();                                                  \
		struct section section = { first_word, body, data, self, path };              \
                                                                                              \
		return next(run_body, &section, threads, UNPACK arguments);                   \
	}

#define WRAP_CHUNKED(schedule)                                              \
	WRAP(void, GOMP_parallel_loop_##schedule, NULL,                     \
	     (long start, long end, long step, long chunk, unsigned flags), \
	     (start, end, step, chunk, flags))

#define WRAP_RUNTIME(schedule)                          \
	WRAP(void, GOMP_parallel_loop_##schedule, NULL, \
	     (long start, long end, long step, unsigned flags), (start, end, step, flags))

WRAP(void, GOMP_parallel, NULL, (unsigned flags), (flags))
WRAP(void, GOMP_parallel_sections, NULL, (unsigned count, unsigned flags), (count, flags))
WRAP(unsigned, GOMP_parallel_reductions, *(void **)data, (unsigned flags), (flags))
WRAP_CHUNKED(static)
WRAP_CHUNKED(dynamic)
WRAP_CHUNKED(guided)
WRAP_CHUNKED(nonmonotonic_dynamic)
WRAP_CHUNKED(nonmonotonic_guided)
WRAP_RUNTIME(runtime)
WRAP_RUNTIME(nonmonotonic_runtime)
WRAP_RUNTIME(maybe_nonmonotonic_runtime)

/* From the OpenMP 5 specification, section 4.4; gcc has no omp-tools.h. */
enum {
	OMPT_PARALLEL_BEGIN = 3,
	OMPT_IMPLICIT_TASK = 7,
	OMPT_SYNC_REGION = 23,
	OMPT_SCOPE_BEGIN = 1,
	OMPT_TASK_INITIAL = 1,
	OMPT_BARRIER_IMPLICIT = 2,
	OMPT_BARRIER_IMPLICIT_PARALLEL = 9,
};

struct ompt_tool {
	int (*initialize)(void *(*lookup)(const char *name), int device, uint64_t *data);
	void (*finalize)(uint64_t *data);
	uint64_t data;
};

/* A worker's implicit task keeps its section's path, and these above it. */
#define TASK_WORKER (UINT64_C(1) << 32)
#define TASK_JOINED (UINT64_C(1) << 33)

static void set_joined(uint64_t *task, bool joined)
{
	if (!task || !(*task & TASK_WORKER) || joined == !!(*task & TASK_JOINED))
		return;
	*task ^= TASK_JOINED;
	if (joined)
		join((uint32_t)*task);
	else
		leave();
}

static void on_parallel_begin(uint64_t *task, const void *frame, uint64_t *parallel)
{
	(void)task;
	(void)frame;
	*parallel = path_here();
}

static void on_implicit_task(int endpoint, const uint64_t *parallel, uint64_t *task,
			     unsigned threads, unsigned index, int flags)
{
	(void)threads;
	if (endpoint == OMPT_SCOPE_BEGIN)
		*task = index && parallel && !(flags & OMPT_TASK_INITIAL) ? *parallel | TASK_WORKER
									  : 0;
	set_joined(task, endpoint == OMPT_SCOPE_BEGIN);
}

/*
 * LLVM ends a worker's task only when the next section begins, so the worker leaves at the last
 * barrier. Before OpenMP 5.1 that looks like a loop's barrier until its end, which has no
 * @parallel.
 */
static void on_sync_region(int kind, int endpoint, const uint64_t *parallel, uint64_t *task)
{
	if (kind != OMPT_BARRIER_IMPLICIT && kind != OMPT_BARRIER_IMPLICIT_PARALLEL)
		return;
	if (endpoint != OMPT_SCOPE_BEGIN)
		set_joined(task, parallel);
	else if (self && self->nr_frames && self->frames[self->nr_frames - 1].kind == FRAME_SECTION)
		set_joined(task, false);
}

static int initialize(void *(*lookup)(const char *name), int device, uint64_t *data)
{
	int (*set_callback)(int event, void *callback) = lookup("ompt_set_callback");

	(void)device;
	(void)data;
	set_callback(OMPT_PARALLEL_BEGIN, on_parallel_begin);
	set_callback(OMPT_IMPLICIT_TASK, on_implicit_task);
	set_callback(OMPT_SYNC_REGION, on_sync_region);
	return true;
}

static void finalize(uint64_t *data)
{
	(void)data;
}

/* A runtime takes one tool, and the user's own comes first. */
EXPORT struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime);
struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime)
{
	static struct ompt_tool tool = { initialize, finalize, 0 };
	typeof(&ompt_start_tool) next = NEXT(ompt_start_tool);
	struct ompt_tool *other = next ? next(version, runtime) : NULL;

	return other || getenv("OMP_TOOL_LIBRARIES") || !recorder_active() ? other : &tool;
}
