/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds the word that a user most likely meant. */
#ifndef TOOL_NEAREST_H
#define TOOL_NEAREST_H

#include <stddef.h>

/* All zero has had no offer. */
struct nearest {
	char answer[80]; /* empty if nothing came near */
	size_t cost;
};

/* Takes @answer if @typed is nearer to @word, in any letter case, than to any offered before. */
void nearest_offer(struct nearest *nearest, const char *typed, const char *word,
		   const char *answer);

#endif
