// SPDX-License-Identifier: BSD-3-Clause
#include "util/nearest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

#define LONGEST 80
#define PART_EDITS 2 /* a part of a word is as near to it as a word with this many slips */

/* Insertions, deletions, replacements and swaps of neighbours: optimal string alignment. */
static size_t count_edits(const char *a, size_t rows, const char *b, size_t columns)
{
	size_t d[LONGEST + 1][LONGEST + 1];

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			if (!i || !j) {
				d[i][j] = i + j;
				continue;
			}
			d[i][j] = d[i - 1][j - 1] + !zen_same_start(a + i - 1, b + j - 1, 1);
			d[i][j] = MIN(d[i][j], MIN(d[i - 1][j], d[i][j - 1]) + 1);
			if (i > 1 && j > 1 && zen_same_start(a + i - 1, b + j - 2, 1) &&
			    zen_same_start(a + i - 2, b + j - 1, 1))
				d[i][j] = MIN(d[i][j], d[i - 2][j - 2] + 1);
		}
	}
	return d[rows][columns];
}

static bool has_part(const char *word, const char *part)
{
	for (; *word; word++)
		if (zen_same_start(word, part, strlen(part)))
			return true;
	return false;
}

void nearest_offer(struct nearest *nearest, const char *typed, const char *word, const char *answer)
{
	size_t length = strlen(typed), edits, slips, cost;

	if (!length || length > LONGEST || strlen(word) > LONGEST)
		return;
	edits = count_edits(typed, length, word, strlen(word));
	slips = length > 2 && (has_part(word, typed) || has_part(typed, word))
			? MIN(edits, PART_EDITS)
			: edits;
	cost = slips * LONGEST + edits;
	if (slips > (length + 1) / 2 || (*nearest->answer && cost >= nearest->cost))
		return;
	nearest->cost = cost;
	snprintf(nearest->answer, sizeof(nearest->answer), "%s", answer);
}

#define MAX_WORDS 12
#define SEPARATORS "_.-: \t"

struct words {
	char word[MAX_WORDS][LONGEST + 1];
	size_t count;
	char joined[LONGEST + 1];
};

static bool split(struct words *words, const char *text)
{
	*words = (struct words){ 0 };
	if (strlen(text) > LONGEST)
		return false;
	while (*(text += strspn(text, SEPARATORS))) {
		size_t length = strcspn(text, SEPARATORS);

		if (words->count == MAX_WORDS)
			return false;
		memcpy(words->word[words->count++], text, length);
		zen_append(words->joined, sizeof(words->joined), "%.*s", (int)length, text);
		text += length;
	}
	return true;
}

static bool is_plural(const char *plural, const char *word)
{
	size_t length = strlen(word);

	return zen_same_start(plural, word, length) &&
	       (zen_same_word(plural + length, "s") || zen_same_word(plural + length, "es"));
}

static const char *number_in(const char *word)
{
	return word + strcspn(word, "0123456789");
}

/*
 * One key tells L2 from L3, VRAM from DRAM and ccd from ccx. So no slip is in a number or the first
 * letter, and in a word of three letters only a swap is one.
 */
static bool misspells_word(const char *typed, const char *word)
{
	size_t length = strlen(word), typed_length = strlen(typed);

	if (zen_same_word(typed, word))
		return true;
	if (tolower((unsigned char)*typed) != tolower((unsigned char)*word) ||
	    strcmp(number_in(typed), number_in(word)) != 0 || length < 3)
		return false;
	if (is_plural(typed, word) || is_plural(word, typed))
		return true;
	if (length == 3)
		return typed_length == 3 && zen_same_start(typed + 1, word + 2, 1) &&
		       zen_same_start(typed + 2, word + 1, 1);
	return count_edits(typed, typed_length, word, length) == 1;
}

bool misspells_name(const char *typed, const char *name)
{
	struct words given, wanted;
	size_t found = 0;

	if (!split(&given, typed) || !split(&wanted, name))
		return false;
	if (zen_same_word(given.joined, wanted.joined))
		return true;
	for (size_t w = 0; w < wanted.count; w++) {
		size_t g = 0;

		while (g < given.count && !misspells_word(given.word[g], wanted.word[w]))
			g++;
		if (g == given.count && !zen_same_word(wanted.word[w], "bytes"))
			return false;
		if (g < given.count) {
			*given.word[g] = '\0';
			found++;
		}
	}
	return found == given.count;
}
