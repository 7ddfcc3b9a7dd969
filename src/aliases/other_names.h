/* SPDX-License-Identifier: BSD-3-Clause */
/* What other tools call these counters, and what we call each. */
#ifndef ZEN_ALIASES_OTHER_NAMES_H
#define ZEN_ALIASES_OTHER_NAMES_H

#include "events/request.h"

enum other_tool {
	PERF_METRIC,
	LIBPFM4,
	LIKWID,
};

/*
 * A # stands for a number: for each i below @count, theirs is @first + i x @step (or + i, with no
 * step), and ours is @our_first + i. A colon in
 * @theirs comes before libpfm4's unit mask.
 */
struct other_name {
	enum other_tool tool;
	const char *theirs;
	unsigned generations;
	const char *ours; /* NULL if no one event is the same */
	const char *note; /* how ours differs, or with no @ours what to count instead; or NULL */
	const char *via;  /* their source, for a DRAM event that has two */
	unsigned char first, step, count, our_first;
};

/* In other_tables.c. The first row that fits wins, and the last has no name. */
extern const struct other_name other_names[];

/* Such as "LIKWID's event". */
const char *other_tool_phrase(enum other_tool tool);

/*
 * Finds the row, for one of @generations, of the event that @typed begins with; or returns NULL. If
 * the row has a name of ours, writes that to @name, followed by the qualifiers in @typed.
 */
const struct other_name *other_name_find(char *name, size_t size, const char *typed,
					 unsigned generations);

/* Whether @typed is an event of Cray's cray_zenl3 component. If so, @err points to our nearest. */
bool other_name_is_crays(const char *typed, struct zen_error *err);

#endif
