/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The program's loaded objects, each with its plan and the memory that its traps need. An object's
 * memory is never freed, so any thread may look at it with no lock.
 */
#ifndef ZEN_RECORDER_FUNCTIONS_OBJECT_H
#define ZEN_RECORDER_FUNCTIONS_OBJECT_H

#include <stdatomic.h>
#include <stddef.h>

#include "recorder/functions/plan.h"

#define BREAKPOINT_SLOTS 8192 /* in an object's hash table */

struct function {
	struct object *object;
	const struct body *_Atomic body;
	_Atomic bool has_run; /* and so its returns have traps */
	_Atomic bool let_go;
	_Atomic uint64_t traps, ns, self_ns;
};

enum breakpoint_kind {
	BREAKPOINT_RETURN,
	BREAKPOINT_LOADER, /* it is called when the list of objects changes */
	BREAKPOINT_DLOPEN,
};

/* A trap that is not in the plan: most are where a function that may jump out will return to. */
struct breakpoint {
	struct object *object;
	_Atomic uint32_t offset; /* 0 in a free slot */
	struct insn insn;
	enum breakpoint_kind kind;
	_Atomic bool armed;
	_Atomic unsigned waiting, idle; /* calls; and traps since one began to wait */
	_Atomic unsigned evictions;	/* times that it was taken out although calls waited */
	_Atomic bool named;		/* a function that a pattern named has waited here */
	struct function *_Atomic charged;
};

/* Runs a site's instruction, and goes on at the next. */
struct stub {
	uint8_t code[30];
	uint8_t length; /* of the instruction */
	_Atomic bool ready;
	uintptr_t next;
};

struct object {
	_Atomic bool loaded;
	bool armed, listed;
	uint8_t *text;
	size_t text_size;
	const void *headers; /* tell it from the other loaded objects */
	uint32_t id;	     /* the server's */
	struct plan *plan;
	struct stub
		*stubs; /* for the entries, then the breakpoints; executable, and near the text */
	struct function *functions;
	struct breakpoint *breakpoints;
	unsigned nr_breakpoints;
};

/* The number of objects that have ever been loaded, and each of them. */
unsigned objects_count(void);
struct object *object_at(unsigned index);

/* The loaded object whose text has @address, or NULL. */
struct object *object_of(uintptr_t address);

/*
 * Follows the loader's list; a new object is not armed. Returns NULL, or why this process cannot
 * have traps. Only a busy thread may call it.
 */
const char *objects_update(void);

/* Whether @insn is the instruction at @offset; and whether its stub can reach its operand. */
bool object_has_insn(const struct object *object, uint32_t offset, const struct insn *insn);
bool object_can_run_insn(const struct object *object, uint32_t offset, const struct insn *insn);

#endif
