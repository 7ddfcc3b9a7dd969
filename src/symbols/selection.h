/* SPDX-License-Identifier: BSD-3-Clause */
/* Which functions the user asked for. */
#ifndef ZEN_SYMBOLS_SELECTION_H
#define ZEN_SYMBOLS_SELECTION_H

#include <stdbool.h>
#include <stddef.h>

#define MAX_PATTERNS 256

struct selection {
	bool all; /* --functions */
	const char *patterns[MAX_PATTERNS];
	size_t nr_patterns;
};

static inline bool selection_is_empty(const struct selection *selection)
{
	return !selection->all && !selection->nr_patterns;
}

/*
 * Adds the patterns of @list, which it cuts at each comma outside brackets, and keeps. Returns
 * NULL, or what is wrong with it.
 */
const char *selection_add(struct selection *selection, char *list);

/*
 * Whether @pattern matches a function's plain @name, with or without its template arguments, or
 * its symbol @raw.
 */
bool pattern_matches(const char *pattern, const char *name, const char *raw);

/* Whether @pattern reaches libc and the runtimes: it does if it starts with no wildcard. */
bool pattern_is_specific(const char *pattern);

#endif
