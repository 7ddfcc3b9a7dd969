/* SPDX-License-Identifier: BSD-3-Clause */
/* Words and numbers, as the kernel prints them and as people type them. */
#ifndef ZEN_BASE_TEXT_H
#define ZEN_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ZEN_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Cuts the white space from both ends of @text, in place, and returns its new start. */
char *zen_trim(char *text);

/* Replaces the control characters in @text, which came from a user or a file and may be shown. */
void zen_defuse(char *text);

/* Compares ASCII words in any letter case, whatever the program's locale. */
bool zen_same_word(const char *a, const char *b);

/* The same, for the first @length characters. */
bool zen_same_start(const char *a, const char *b, size_t length);

/* Parses all of @text as a decimal number, or a hexadecimal one after 0x. Never octal. */
bool zen_parse_number(const char *text, uint64_t *value);

/* Whether @text is @prefix and then a decimal number below @limit, as in "amd_umc_12". */
bool zen_parse_numbered(const char *text, const char *prefix, unsigned limit, unsigned *number);

/* The same for what a user typed, with @prefix in any letter case. */
bool zen_parse_typed(const char *text, const char *prefix, unsigned limit, unsigned *number);

/* Appends to the string in @buf. Returns false if the result was cut to fit. */
bool zen_append(char *buf, size_t size, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Adds @size bytes to an FNV-1a @hash, which starts as ZEN_HASH_START. */
#define ZEN_HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t zen_hash(uint64_t hash, const void *bytes, size_t size);

#endif
