// SPDX-License-Identifier: BSD-3-Clause
#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char spaces[] = " \t\r\n\v\f";

char *zen_trim(char *text)
{
	size_t length;

	text += strspn(text, spaces);
	length = strlen(text);
	while (length && strchr(spaces, text[length - 1]))
		text[--length] = '\0';
	return text;
}

void zen_defuse(char *text)
{
	for (; *text; text++)
		if ((unsigned char)*text < ' ' || *text == 0x7f)
			*text = '?';
}

/* strcasecmp() follows the locale, and Turkish does not pair I with i. */
static int lower(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool zen_same_start(const char *a, const char *b, size_t length)
{
	for (; length && lower(*a) == lower(*b); a++, b++, length--)
		if (!*a)
			return true;
	return !length;
}

bool zen_same_word(const char *a, const char *b)
{
	return zen_same_start(a, b, SIZE_MAX);
}

bool zen_parse_number(const char *text, uint64_t *value)
{
	bool hex = text[0] == '0' && lower(text[1]) == 'x';
	const char *digits = hex ? text + 2 : text;

	if (!*digits || digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")])
		return false;
	errno = 0;
	*value = strtoull(digits, NULL, hex ? 16 : 10);
	return !errno;
}

bool zen_parse_numbered(const char *text, const char *prefix, unsigned limit, unsigned *number)
{
	size_t skip = strlen(prefix);
	uint64_t value;

	if (strncmp(text, prefix, skip) != 0 || (text[skip] == '0' && text[skip + 1]) ||
	    !zen_parse_number(text + skip, &value) || value >= limit)
		return false;
	*number = (unsigned)value;
	return true;
}

bool zen_parse_typed(const char *text, const char *prefix, unsigned limit, unsigned *number)
{
	size_t skip = strlen(prefix);

	return zen_same_start(text, prefix, skip) &&
	       zen_parse_numbered(text + skip, "", limit, number);
}

bool zen_append(char *buf, size_t size, const char *format, ...)
{
	size_t used = strlen(buf);
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(buf + used, size - used, format, args);
	va_end(args);
	return length >= 0 && (size_t)length < size - used;
}

uint64_t zen_hash(uint64_t hash, const void *bytes, size_t size)
{
	const unsigned char *byte = bytes;

	while (size--)
		hash = (hash ^ *byte++) * UINT64_C(0x100000001b3);
	return hash;
}
