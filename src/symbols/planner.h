/* SPDX-License-Identifier: BSD-3-Clause */
/* Chooses the functions of an ELF file that get traps, and writes its plan. */
#ifndef ZEN_SYMBOLS_PLANNER_H
#define ZEN_SYMBOLS_PLANNER_H

#include "symbols/elf_file.h"
#include "symbols/selection.h"
#include "symbols/warnings.h"

/*
 * Returns a descriptor of the plan, or -1. Sets @matched for each pattern that matches a function
 * of @file, and warns of each such function that is left alone.
 */
int plan_make(const struct elf_file *file, const struct selection *selection, bool *matched,
	      struct warnings *warnings);

#endif
