// SPDX-License-Identifier: BSD-3-Clause
#include "profile/input.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "counting/cause.h"
#include "util/util.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define SPACE " \t\r\n"

/* Returns NULL unless @path is a regular file. */
FILE *input_open(const char *path, size_t *size, struct zen_error *err)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC); /* a pipe must not hold us up */
	struct stat status;

	if (fd < 0 && errno == ENOENT) {
		zen_error_set(err, ZEN_EABSENT, "%s is missing", path);
	} else if (fd < 0) {
		zen_error_set(err, ZEN_ESYSTEM, "%s cannot be read: %s", path, strerror(errno));
	} else if (fstat(fd, &status) || !S_ISREG(status.st_mode)) {
		zen_error_set(err, ZEN_ESYSTEM, "%s is not a regular file", path);
		close(fd);
	} else {
		*size = (size_t)status.st_size;
		return or_die(fdopen(fd, "r"));
	}
	return NULL;
}

static const char *past_byte_order_mark(const char *text)
{
	return text + (strncmp(text, BYTE_ORDER_MARK, 3) ? 0 : 3);
}

bool input_read(struct input *input, const char *path, size_t limit, struct zen_error *err)
{
	size_t size;
	FILE *stream = input_open(path, &size, err);
	bool fine = stream && size <= limit;

	if (fine) {
		input->buffer = or_die(malloc(size + 1));
		size = fread(input->buffer, 1, size, stream);
		input->buffer[size] = 0;
		input->text = past_byte_order_mark(input->buffer);
		input->end = input->buffer + size;
	} else if (stream) {
		zen_error_set(err, ZEN_ESYSTEM, "%s is past the limit of %zu MiB", path,
			      limit / MIB);
	}
	if (fine && ferror(stream)) {
		fine = !zen_fail(err, ZEN_ESYSTEM, "%s cannot be read: %s", path, strerror(errno));
		free(input->buffer);
	}
	if (stream)
		fclose(stream);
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
		zen_error_set(err, ZEN_EUNKNOWN,
			      "%s has format version %.0Lf, which needs a later release than this",
			      path, member_number(object, "version"));
	else
		return object;
	json_decref(object);
	return NULL;
}

long input_lines(struct profile *profile, const char *path,
		 bool (*take)(json_t *object, void *context), void *context)
{
	long number = 0, malformed = 0, first = 0;
	struct zen_error err;
	size_t size, room = 0;
	FILE *stream = input_open(path, &size, &err);
	char *line = NULL;
	ssize_t length;

	if (!stream) {
		profile_note(profile, ZEN_FLAG_MISSING, "%s.", err.text);
		return -1;
	}
	while ((length = getline(&line, &room, stream)) > 0) {
		const char *text = past_byte_order_mark(line), *end = line + length;
		json_t *object =
			json_loadb(text, (size_t)(end - text), JSON_REJECT_DUPLICATES, NULL);
		bool fine = object ? json_is_object(object) && take(object, context)
				   : end[-1] != '\n' || text + strspn(text, SPACE) == end;

		number++;
		if (!fine && !malformed++)
			first = number;
		json_decref(object);
	}
	if (malformed == 1)
		profile_note(profile, ZEN_FLAG_MISSING, "%s is malformed: line %ld is left out.",
			     path, first);
	else if (malformed)
		profile_note(profile, ZEN_FLAG_MISSING,
			     "%s is malformed: line %ld and %ld more are left out.", path, first,
			     malformed - 1);
	free(line);
	fclose(stream);
	return malformed;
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

void paths_keep(struct paths *paths, const char *regex, struct profile *profile)
{
	regex_t compiled;
	size_t kept = 0;

	or_die(regcomp(&compiled, regex, REG_EXTENDED | REG_NOSUB) ? NULL : &compiled);
	for (size_t i = 0; i < paths->count; i++) {
		if (regexec(&compiled, paths->path[i], 0, NULL, 0) == 0) {
			paths->path[kept++] = paths->path[i];
			continue;
		}
		profile_note(profile, ZEN_FLAG_MISSING,
			     "%s is left out: by its name, it is a copy.", paths->path[i]);
		free(paths->path[i]);
	}
	paths->count = kept;
	regfree(&compiled);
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

unsigned member_count(const json_t *object, const char *key)
{
	long double number = member_number(object, key);

	return number <= INT_MAX ? (unsigned)number : 0;
}

bool member_is(const json_t *object, const char *key, const char *text)
{
	const char *member = member_text(object, key);

	return member && strcmp(member, text) == 0;
}

bool same_processor(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, " ");
		b += strspn(b, " ");
		if (*a != *b || !*a)
			return *a == *b;
	}
}

int event_parse(struct profile *profile, const json_t *event)
{
	const char *name = member_text(event, "name"), *quantity = member_text(event, "quantity");
	int index = name || quantity ? profile_event(profile, quantity, name ? name : quantity)
				     : NO_EVENT;

	if (index == NO_EVENT)
		return index;
	profile->events[index].per_thread |= member_is(event, "scope", "thread");
	text_keep_first(&profile->events[index].unit, member_text(event, "unit"));
	text_keep_first(&profile->events[index].unconfirmed, member_text(event, "unconfirmed"));
	text_keep_first(&profile->events[index].approximate, member_text(event, "estimate"));
	return index;
}

static double bound(const json_t *value, const char *key)
{
	return (double)member_number(value, json_object_get(value, key) ? key : "value");
}

struct count count_parse(const json_t *value, double weight, bool bounded)
{
	const json_t *causes = json_object_get(value, "causes"), *name;
	struct count count = count_of(member_number(value, "value") * weight);
	size_t i;

	if (bounded && !isnan(count.value)) {
		count.low = bound(value, "low") * weight;
		count.high = bound(value, "high") * weight;
	}
	count.enabled_ns = (double)member_number(value, "enabled_ns");
	count.running_ns = (double)member_number(value, "running_ns");
	causes = causes ? causes : json_object_get(value, "doubts"); /* version 1's word */
	json_array_foreach(causes, i, name)
		if (json_is_string(name))
			count.causes |= zen_cause_named(json_string_value(name));
	return count;
}

void warnings_parse(struct profile *profile, const json_t *warnings)
{
	const json_t *warning;
	size_t i;

	json_array_foreach(warnings, i, warning) {
		const char *name = member_text(warning, "flag"),
			   *text = member_text(warning, "text");
		unsigned flag = name ? zen_flag_named(name) : 0;

		if (text)
			profile_note(profile, flag ? flag : ZEN_FLAG_HINT, "%s%s", text,
				     full_stop(text));
	}
}
