// SPDX-License-Identifier: BSD-3-Clause
#include "aliases/other_names.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "events/name.h"

#define MAX_NUMBER 1000
#define DIGITS "0123456789"

const char *other_tool_phrase(enum other_tool tool)
{
	static const char *const phrases[] = {
		[PERF_METRIC] = "perf's metric",
		[LIBPFM4] = "libpfm4's event",
		[LIKWID] = "LIKWID's event",
	};

	return phrases[tool];
}

static int folded(char c)
{
	return c == '.' ? ':' : tolower((unsigned char)c);
}

/* Whether @typed is @row's name, and if that has a number, which of ours it means. */
static bool matches(const struct other_name *row, const char *typed, unsigned *nth)
{
	unsigned number = 0, step = row->step ? row->step : 1;

	*nth = 0;
	for (const char *at = row->theirs; *at; at++) {
		if (*at != '#' && folded(*at) != folded(*typed++))
			return false;
		if (*at != '#')
			continue;
		if (!isdigit((unsigned char)*typed))
			return false;
		for (number = 0; isdigit((unsigned char)*typed) && number < MAX_NUMBER; typed++)
			number = 10 * number + (unsigned)(*typed - '0');
		if (number < row->first || (number - row->first) % step ||
		    (number - row->first) / step >= row->count)
			return false;
		*nth = row->our_first + (number - row->first) / step;
	}
	return !*typed;
}

static const struct other_name *find(const char *typed, unsigned generations, unsigned *nth)
{
	for (const struct other_name *row = other_names; row->theirs; row++)
		if (row->generations & generations && matches(row, typed, nth))
			return row;
	return NULL;
}

/*
 * LIKWID's users name a counter after each event, as in DRAM_CHANNEL_0:DFC0. Any of a fabric's or
 * an L3's will do, but UMC3C0 also selects controller 3 of each socket. Appends what @word comes
 * to, or returns false if it is no counter.
 */
static bool append_likwid_counter(char *name, size_t size, const struct zen_word *word)
{
	unsigned counter, controller;
	char unit[16];
	size_t length;

	if (word->value)
		return false;
	if (zen_parse_typed(word->key, "DFC", ZEN_MAX_COUNTERS, &counter) ||
	    zen_parse_typed(word->key, "CPMC", ZEN_MAX_COUNTERS, &counter))
		return true;

	length = strcspn(word->key, DIGITS);
	length += strspn(word->key + length, DIGITS);
	snprintf(unit, sizeof(unit), "%.*s", (int)length, word->key);
	return zen_parse_typed(unit, "UMC", MAX_NUMBER, &controller) &&
	       zen_parse_typed(word->key + length, "C", ZEN_MAX_COUNTERS, &counter) &&
	       zen_append(name, size, ":channel=%u", controller);
}

const struct other_name *other_name_find(char *name, size_t size, const char *typed,
					 unsigned generations)
{
	const struct other_name *row = NULL;
	const struct zen_word *word;
	struct zen_error ignored;
	struct zen_name words;
	char pair[128] = "";
	unsigned nth;

	if (zen_name_split(&words, typed, &ignored))
		return NULL;
	word = words.words;
	if (words.nr_words > 1 && !word[1].value &&
	    zen_append(pair, sizeof(pair), "%s:%s", word[0].key, word[1].key))
		row = find(pair, generations, &nth);
	if (row)
		word++;
	else
		row = find(word->key, generations, &nth);
	if (!row || !row->ours)
		return row;

	zen_expand(name, size, row->ours, nth);
	while (++word < words.words + words.nr_words)
		if (row->tool != LIKWID || !append_likwid_counter(name, size, word))
			zen_append(name, size, ":%s%s%s", word->key, word->value ? "=" : "",
				   word->value ? word->value : "");
	return row;
}

/*
 * Cray's encodings are not published, so no name is translated. CrayPat's users leave out the
 * prefix, and libpfm4 has no name that begins with UNC_L3_CACHE_.
 */
bool other_name_is_crays(const char *typed, struct zen_error *err)
{
	const char *nearest = "amd_l3:::L3_ACCESSES";

	if (!zen_same_start(typed, "cray_zenl3", strlen("cray_zenl3")) &&
	    !zen_same_start(typed, "UNC_L3_CACHE_", strlen("UNC_L3_CACHE_")))
		return false;
	if (strcasestr(typed, "LATENCY"))
		nearest = "amd_l3:::L3_MISS_LATENCY_CYCLES, or from Zen 4 on L3_MISS_LATENCY_NS";
	else if (strcasestr(typed, "MISS"))
		nearest = "amd_l3:::L3_MISSES";
	zen_error_set(
		err, ZEN_EUNKNOWN,
		"this is an event of Cray's PAPI, whose encoding we do not know; our nearest is "
		"%s, which counts the whole node unless you add :ccx=local",
		nearest);
	return true;
}
