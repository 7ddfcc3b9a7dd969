/* SPDX-License-Identifier: BSD-3-Clause */
/* Chooses the functions of an ELF file that get traps, and writes its plan. */
#ifndef ZEN_SYMBOLS_PLANNER_H
#define ZEN_SYMBOLS_PLANNER_H

#include "symbols/elf_file.h"
#include "symbols/selection.h"
#include "symbols/warnings.h"

struct planner {
	struct elf_file file;
	int fd;		   /* of the plan; -1 if it could not be made */
	struct plan *plan; /* or NULL */
	size_t size, used;
	struct symbol **symbols; /* of the plan's functions */
	uint32_t nr_symbols;
};

/*
 * Makes the plan for the file that @planner has. Sets @matched for each pattern that matches a
 * function of it, and warns of each such function that is left alone.
 */
void plan_make(struct planner *planner, const struct selection *selection, bool *matched,
	       struct warnings *warnings);

/* Adds the body of function @index, unless it has one. Returns NULL, or why it is not safe. */
const char *plan_add_body(struct planner *planner, uint32_t index);

#endif
