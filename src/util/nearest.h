/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds the word that a user most likely meant. */
#ifndef ZEN_UTIL_NEAREST_H
#define ZEN_UTIL_NEAREST_H

#include <stdbool.h>
#include <stddef.h>

#define NEAREST_MAX_TYPED 1024 /* nothing is near to a longer text */

/* Start with all zero, and offer each candidate. Nothing is allocated. */
struct nearest {
	const char *answer; /* as it was offered, not a copy; NULL if nothing came near */
	size_t typos, edits;
};

/*
 * Takes @answer if @typed is near to @word, and nearer than to any offered before. Letter case does
 * not matter, and a part of @word is near to it. @word may have any length.
 */
void nearest_offer(struct nearest *nearest, const char *typed, const char *word,
		   const char *answer);

/*
 * Whether @typed has the words of @name and no others, in any order and with any separators. A word
 * may have one typo, or be plural for singular; "bytes" may be left out.
 */
bool misspells_name(const char *typed, const char *name);

#endif
