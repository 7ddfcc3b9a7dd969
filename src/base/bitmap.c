// SPDX-License-Identifier: BSD-3-Clause
#include "base/bitmap.h"

#include <stdlib.h>
#include <string.h>

static bool take_bit(const char **text, int *bit)
{
	unsigned long value;
	char *end;

	if (**text < '0' || **text > '9')
		return false;
	value = strtoul(*text, &end, 10);
	*text = end;
	*bit = (int)value;
	return value < ZEN_BITMAP_BITS;
}

bool zen_bitmap_parse(struct zen_bitmap *map, const char *text)
{
	memset(map, 0, sizeof(*map));
	while (*text) {
		int first, last;

		if (!take_bit(&text, &first))
			return false;
		last = first;
		if (*text == '-') {
			text++;
			if (!take_bit(&text, &last) || last < first)
				return false;
		}
		while (first <= last)
			zen_bitmap_set(map, first++);
		if (*text && (*text++ != ',' || !*text))
			return false;
	}
	return true;
}

void zen_bitmap_set(struct zen_bitmap *map, int bit)
{
	map->word[bit / 64] |= UINT64_C(1) << (bit % 64);
}

bool zen_bitmap_test(const struct zen_bitmap *map, int bit)
{
	return bit >= 0 && bit < ZEN_BITMAP_BITS && (map->word[bit / 64] >> (bit % 64) & 1);
}

int zen_bitmap_next(const struct zen_bitmap *map, int bit)
{
	for (bit++; bit < ZEN_BITMAP_BITS; bit = (bit / 64 + 1) * 64) {
		uint64_t rest = map->word[bit / 64] >> (bit % 64);

		if (rest)
			return bit + __builtin_ctzll(rest);
	}
	return -1;
}
