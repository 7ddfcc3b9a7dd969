/* SPDX-License-Identifier: BSD-3-Clause */
/* Text for people: colour and line breaks on a terminal, and plain whole lines anywhere else. */
#ifndef ZEN_UTIL_TERMINAL_H
#define ZEN_UTIL_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

/* The values are ECMA-48's. */
enum colour {
	PLAIN = 0,
	BOLD = 1,
	RED = 31,
	GREEN = 32,
	YELLOW = 33,
	CYAN = 36,
};

struct terminal {
	FILE *stream;
	int columns, rows; /* 0 unless it is a terminal that can move its cursor */
	bool colour;
};

/* What @stream is at this moment. */
struct terminal terminal_of(FILE *stream);

/* The same for a @stream, such as a spool's, that has no descriptor but leads to @fd. */
struct terminal terminal_behind(FILE *stream, int fd);

/* fprintf(), in @colour where that is wanted. */
void terminal_print(const struct terminal *terminal, enum colour colour, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Prints @label in a margin @indent wide, then a paragraph, which stays clear of the margin. */
void terminal_item(const struct terminal *terminal, enum colour colour, const char *label,
		   int indent, const char *format, ...) __attribute__((format(printf, 5, 6)));

/* Writes @share as a percentage, which is 0% or 100% only if it is so. Returns @text. */
#define SHARE_TEXT 8
const char *share_text(char text[SHARE_TEXT], double share);

/* "s", unless @count is 1. */
static inline const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

#endif
