/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds the word that a user most likely meant. */
#ifndef ZEN_UTIL_NEAREST_H
#define ZEN_UTIL_NEAREST_H

#include <stdbool.h>
#include <stddef.h>

/* All zero has had no offer. */
struct nearest {
	char answer[80]; /* empty if nothing came near */
	size_t cost;
};

/* Takes @answer if @typed is nearer to @word, in any letter case, than to any offered before. */
void nearest_offer(struct nearest *nearest, const char *typed, const char *word,
		   const char *answer);

/*
 * Whether @typed has the words of @name and no others, in any order and with any separators. A word
 * may have a slip of one key, or be plural for singular; "bytes" may be left out.
 */
bool misspells_name(const char *typed, const char *name);

#endif
