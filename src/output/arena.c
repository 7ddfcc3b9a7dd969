// SPDX-License-Identifier: BSD-3-Clause
#include "output/arena.h"

#include <stdlib.h>
#include <string.h>

#include "util/util.h"

struct block {
	struct block *next;
	max_align_t bytes[];
};

void *arena_array(struct arena *arena, size_t count, size_t size)
{
	struct block *block = or_die(calloc(1, sizeof(*block) + count * size));

	block->next = arena->blocks;
	arena->blocks = block;
	return block->bytes;
}

char *arena_vtext(struct arena *arena, const char *format, va_list args)
{
	char *text = vtext_new(format, args), *copy = arena_array(arena, strlen(text) + 1, 1);

	stpcpy(copy, text);
	free(text);
	return copy;
}

char *arena_text(struct arena *arena, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = arena_vtext(arena, format, args);
	va_end(args);
	return text;
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct block *block = arena->blocks;

		arena->blocks = block->next;
		free(block);
	}
}
