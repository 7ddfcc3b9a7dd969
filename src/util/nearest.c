// SPDX-License-Identifier: BSD-3-Clause
#include "util/nearest.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

#define PART_EDITS 2 /* a part of a word is as near to it as a word with this many typos */

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/*
 * Insertions, deletions, replacements and swaps of neighbours: the optimal string alignment
 * distance, keeping three rows of its table. @typed has at most NEAREST_MAX_TYPED characters.
 */
static size_t count_edits(const char *typed, const char *word)
{
	size_t rows[3][NEAREST_MAX_TYPED + 1], length = strlen(typed), i;

	for (size_t j = 0; j <= length; j++)
		rows[0][j] = j;
	for (i = 1; word[i - 1]; i++) {
		const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
		size_t *row = rows[i % 3];

		row[0] = i;
		for (size_t j = 1; j <= length; j++) {
			row[j] = above[j - 1] + !same_letter(word[i - 1], typed[j - 1]);
			row[j] = MIN(row[j], MIN(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && same_letter(word[i - 1], typed[j - 2]) &&
			    same_letter(word[i - 2], typed[j - 1]))
				row[j] = MIN(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[(i - 1) % 3][length];
}

void nearest_offer(struct nearest *nearest, const char *typed, const char *word, const char *answer)
{
	size_t length = strlen(typed), most = (length + 1) / 2, edits, typos;
	bool part;

	if (!length || length > NEAREST_MAX_TYPED || !*word)
		return;
	part = length > 2 && (strcasestr(word, typed) || strcasestr(typed, word));
	if (!part && strlen(word) > length + most)
		return;
	edits = count_edits(typed, word);
	typos = part ? MIN(edits, PART_EDITS) : edits;
	if (typos > most)
		return;
	if (!nearest->answer || typos < nearest->typos ||
	    (typos == nearest->typos && edits < nearest->edits))
		*nearest = (struct nearest){ .answer = answer, .typos = typos, .edits = edits };
}

#define LONGEST 80 /* of a name that misspells_name() compares */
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
 * One key tells L2 from L3, VRAM from DRAM and ccd from ccx. So no typo is in a number or the first
 * letter, and in a word of three letters only a swap is one.
 */
static bool misspells_word(const char *typed, const char *word)
{
	size_t length = strlen(word), typed_length = strlen(typed);

	if (zen_same_word(typed, word))
		return true;
	if (!same_letter(*typed, *word) || strcmp(number_in(typed), number_in(word)) != 0 ||
	    length < 3)
		return false;
	if (is_plural(typed, word) || is_plural(word, typed))
		return true;
	if (length == 3)
		return typed_length == 3 && zen_same_start(typed + 1, word + 2, 1) &&
		       zen_same_start(typed + 2, word + 1, 1);
	return count_edits(typed, word) == 1;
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
