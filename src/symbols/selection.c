// SPDX-License-Identifier: BSD-3-Clause
#include "symbols/selection.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "util/util.h"

#define WILDCARDS "*?["

/* A bracket that is never closed, as in operator<, opens nothing. */
static char *next_comma(char *list)
{
	for (int depth = 0; *list; list++) {
		if (*list == ',' && !depth)
			return list;
		if (strchr("<([", *list) && strpbrk(list, ">)]"))
			depth++;
		else if (strchr(">)]", *list) && depth)
			depth--;
	}
	return NULL;
}

const char *selection_add(struct selection *selection, char *list)
{
	while (list) {
		char *pattern = list;

		list = next_comma(list);
		if (list)
			*list++ = '\0';
		pattern = zen_trim(pattern);
		if (!*pattern)
			return "a function's pattern is empty; look for a stray comma";
		if (selection->nr_patterns == MAX_PATTERNS)
			return "run takes at most 256 patterns";
		selection->patterns[selection->nr_patterns++] = pattern;
	}
	return NULL;
}

static bool matches_without_arguments(const char *pattern, const char *name)
{
	char *bare = or_die(strdup(name)), *end = bare;
	int depth = 0;
	bool matches;

	for (; *name; name++) {
		depth += *name == '<';
		if (!depth)
			*end++ = *name;
		depth -= *name == '>' && depth;
	}
	*end = '\0';
	matches = !depth && !fnmatch(pattern, bare, 0);
	free(bare);
	return matches;
}

/* strcmp() is for operator[] and its like. */
bool pattern_matches(const char *pattern, const char *name, const char *raw)
{
	return !fnmatch(pattern, name, 0) || !strcmp(pattern, name) || !strcmp(pattern, raw) ||
	       (strchr(name, '<') && matches_without_arguments(pattern, name));
}

bool pattern_is_specific(const char *pattern)
{
	return !strchr(WILDCARDS, *pattern);
}
