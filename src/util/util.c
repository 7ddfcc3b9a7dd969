// SPDX-License-Identifier: BSD-3-Clause
#include "util/util.h"

#include <errno.h>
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
