/* SPDX-License-Identifier: BSD-3-Clause */
/* Memory that is freed all at once: a table or a plot is made of many short texts. */
#ifndef ZEN_OUTPUT_ARENA_H
#define ZEN_OUTPUT_ARENA_H

#include <stdarg.h>
#include <stddef.h>

/* All zero is empty. */
struct arena {
	struct block *blocks;
};

/* Returns @count elements, all zero. */
void *arena_array(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));

char *arena_text(struct arena *arena, const char *format, ...)
	__attribute__((format(printf, 2, 3), returns_nonnull));
char *arena_vtext(struct arena *arena, const char *format, va_list args)
	__attribute__((format(printf, 2, 0), returns_nonnull));

void arena_free(struct arena *arena);

#endif
