// SPDX-License-Identifier: BSD-3-Clause
#include "profile/input.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/util.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define SPACE " \t\r\n"

static bool read_open(struct input *input, int fd, const char *path, size_t limit,
		      struct zen_error *err)
{
	struct stat status;
	size_t size, done = 0;
	ssize_t got = 0;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return !zen_fail(err, ZEN_ESYSTEM, "%s is not a regular file", path);
	size = (size_t)status.st_size;
	if (size > limit)
		return !zen_fail(err, ZEN_ESYSTEM, "%s is past the limit of %zu MiB", path,
				 limit / MIB);

	input->buffer = or_die(malloc(size + 1));
	while (done < size && (got = read(fd, input->buffer + done, size - done)) > 0)
		done += (size_t)got;
	if (got < 0) {
		zen_error_set(err, ZEN_ESYSTEM, "%s cannot be read: %s", path, strerror(errno));
		free(input->buffer);
		return false;
	}
	input->buffer[done] = 0;
	input->text = input->buffer + (strncmp(input->buffer, BYTE_ORDER_MARK, 3) ? 0 : 3);
	input->end = input->buffer + done;
	return true;
}

bool input_read(struct input *input, const char *path, size_t limit, struct zen_error *err)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC); /* a pipe must not hold us up */
	bool fine;

	if (fd < 0 && errno == ENOENT)
		return !zen_fail(err, ZEN_EABSENT, "%s is missing", path);
	if (fd < 0)
		return !zen_fail(err, ZEN_ESYSTEM, "%s cannot be read: %s", path, strerror(errno));
	fine = read_open(input, fd, path, limit, err);
	close(fd);
	return fine;
}

bool input_fail(const char *path, const json_error_t *why, struct zen_error *err)
{
	if (strstr(why->text, "end of file") || strstr(why->text, "premature end"))
		return !zen_fail(err, ZEN_ESYSTEM, "%s is cut short", path);
	return !zen_fail(err, ZEN_ESYSTEM, "%s is malformed: line %d: %s", path, why->line,
			 why->text);
}

json_t *input_document(const char *path, const char *format, int version, struct zen_error *err)
{
	struct input input;
	json_error_t why;
	json_t *object;

	if (!input_read(&input, path, 4 * MIB, err))
		return NULL;
	object = json_loadb(input.text, (size_t)(input.end - input.text), JSON_REJECT_DUPLICATES,
			    &why);
	free(input.buffer);

	if (!object)
		input_fail(path, &why, err);
	else if (!member_is(object, "format", format))
		zen_error_set(err, ZEN_ESYSTEM, "%s was not written by %s", path, format);
	else if (!(member_number(object, "version") >= 1))
		zen_error_set(err, ZEN_ESYSTEM,
			      "%s is malformed: its version is not a number from 1 on", path);
	else if (member_number(object, "version") > version)
		zen_error_set(err, ZEN_ESYSTEM,
			      "%s has format version %.0Lf, which needs a later release than this",
			      path, member_number(object, "version"));
	else
		return object;
	json_decref(object);
	return NULL;
}

bool input_lines(const char *path, size_t limit, bool (*take)(json_t *object, void *context),
		 void *context, struct zen_error *err)
{
	struct input input;
	size_t number = 0;
	bool fine = true;

	if (!input_read(&input, path, limit, err))
		return false;
	for (const char *line = input.text, *end; fine && line < input.end; line = end + 1) {
		json_t *object;

		end = memchr(line, '\n', (size_t)(input.end - line));
		end = end ? end : input.end;
		number++;
		if (line + strspn(line, " \t\r") >= end)
			continue;
		object = json_loadb(line, (size_t)(end - line), JSON_REJECT_DUPLICATES, NULL);
		if (object)
			fine = json_is_object(object) && take(object, context);
		else
			fine = end + strspn(end, SPACE) == input.end;
		json_decref(object);
	}
	free(input.buffer);
	return fine || !zen_fail(err, ZEN_ESYSTEM, "%s is malformed: line %zu", path, number);
}

static int compare_paths(const void *a, const void *b)
{
	const char *x = *(char *const *)a, *y = *(char *const *)b;
	int order = strverscmp(basename(x), basename(y));

	return order ? order : strverscmp(x, y);
}

struct paths paths_find(const char *directory, const char *pattern)
{
	char *whole = or_die(malloc(2 * strlen(directory) + strlen(pattern) + 2)), *end = whole;
	struct paths paths = { 0 };
	glob_t found;

	for (; *directory; *end++ = *directory++)
		if (strchr("\\*?[", *directory))
			*end++ = '\\';
	sprintf(end, "/%s", pattern);
	if (glob(whole, GLOB_NOSORT, NULL, &found) == 0) {
		paths.path = or_die(calloc(found.gl_pathc, sizeof(*paths.path)));
		for (; paths.count < found.gl_pathc; paths.count++)
			paths.path[paths.count] = text_new("%s", found.gl_pathv[paths.count]);
		qsort(paths.path, paths.count, sizeof(*paths.path), compare_paths);
	}
	globfree(&found);
	free(whole);
	return paths;
}

void paths_free(struct paths *paths)
{
	while (paths->count)
		free(paths->path[--paths->count]);
	free(paths->path);
}

char *text_new(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return or_die(text);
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

const char *member_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

long double member_number(const json_t *object, const char *key)
{
	const json_t *member = json_object_get(object, key);

	if (!json_is_number(member) || json_number_value(member) < 0)
		return NAN;
	return json_is_integer(member) ? (long double)json_integer_value(member)
				       : (long double)json_real_value(member);
}

bool member_is(const json_t *object, const char *key, const char *text)
{
	const char *member = member_text(object, key);

	return member && strcmp(member, text) == 0;
}
