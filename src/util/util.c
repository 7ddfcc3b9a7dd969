// SPDX-License-Identifier: BSD-3-Clause
#include "util/util.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

void vpr_err(const char *format, va_list args)
{
	char line[2048];

	vsnprintf(line, sizeof(line), format, args);
	zen_defuse(line);
	fprintf(stderr, PROGRAM ": %s\n", line);
}

void pr_err(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vpr_err(format, args);
	va_end(args);
}

void *or_die(void *pointer)
{
	if (!pointer) {
		pr_err("out of memory");
		exit(EXIT_NO);
	}
	return pointer;
}

FILE *file_create(const char *path)
{
	FILE *stream = fopen(path, "we");

	if (!stream)
		pr_err("cannot write %s: %s", path, strerror(errno));
	return stream;
}

bool file_close(FILE *stream, const char *name)
{
	bool lost = ferror(stream);

	if (fclose(stream))
		pr_err("cannot write %s: %s", name, strerror(errno));
	else if (lost)
		pr_err("cannot write all of %s", name);
	else
		return true;
	return false;
}

char *vtext_new(const char *format, va_list args)
{
	char *text;

	return or_die(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *text_new(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = vtext_new(format, args);
	va_end(args);
	return text;
}

void text_keep_first(char **kept, const char *text)
{
	if (!*kept && text && *text)
		*kept = text_new("%s", text);
}

const char *full_stop(const char *sentence)
{
	return *sentence && sentence[strlen(sentence) - 1] == '.' ? "" : ".";
}

char *text_as_utf8(char *text)
{
	json_t *string = json_string(text);
	unsigned char *utf8, *end;

	if (string) {
		json_decref(string);
		return text;
	}
	utf8 = end = or_die(calloc(strlen(text) + 1, 2));
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (*c >= 0x80)
			*end++ = 0xc0 | *c >> 6;
		*end++ = *c >= 0x80 ? *c & 0xbf : *c;
	}
	free(text);
	return (char *)utf8;
}
