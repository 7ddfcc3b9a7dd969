/* SPDX-License-Identifier: BSD-3-Clause */
/* The files and directories that report reads. Each failure's text begins with the path. */
#ifndef ZEN_PROFILE_INPUT_H
#define ZEN_PROFILE_INPUT_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "profile/profile.h"

#define MIB ((size_t)1 << 20)

struct input {
	char *buffer;
	const char *text, *end; /* after any byte-order mark; *end is 0 */
};

/* Opens a regular file, and gives its @size; or returns NULL. */
FILE *input_open(const char *path, size_t *size, struct zen_error *err);

/* Reads a regular file of at most @limit bytes. The caller frees @input->buffer. */
bool input_read(struct input *input, const char *path, size_t limit, struct zen_error *err);

/* Puts Jansson's complaint about @path into @err, and returns false. */
bool input_fail(const char *path, const json_error_t *why, struct zen_error *err);

/* Returns the object in @path, if its "format" is @format and we know its "version"; or NULL. The
 * status of a later version is ZEN_EUNKNOWN. */
json_t *input_document(const char *path, const char *format, int version, struct zen_error *err);

/*
 * Gives @take the object on each line of @path; it returns false for a malformed one. Such a line
 * is noted and costs nothing else, and a last line that was cut as it was written is passed over.
 * Returns how many were malformed; or -1, with a note, if the file cannot be read.
 */
long input_lines(struct profile *profile, const char *path,
		 bool (*take)(json_t *object, void *context), void *context);

/* The paths that match @pattern inside @directory: by their last names, with numbers in order. */
struct paths {
	char **path;
	size_t count;
};

struct paths paths_find(const char *directory, const char *pattern);
void paths_free(struct paths *paths);

/* Keeps those that match the extended regular expression @regex, and notes the rest as copies. */
void paths_keep(struct paths *paths, const char *regex, struct profile *profile);

/* @object's member @key: NULL unless it is a string, and NAN unless it is a number of 0 or more. */
const char *member_text(const json_t *object, const char *key);
long double member_number(const json_t *object, const char *key);

/* The same number as a count of things; 0 unless it is one. */
unsigned member_count(const json_t *object, const char *key);

/* Whether @object's member @key is the string @text. */
bool member_is(const json_t *object, const char *key, const char *text);

/* Whether two names are of one processor. PAPI_hl squeezes the spaces in them. */
bool same_processor(const char *a, const char *b);

/* These three take what docs/formats.md calls an event, a value and an array of warnings. */

/* Returns the event that it adds to, and records what it says of that; or returns NO_EVENT. */
int event_parse(struct profile *profile, const json_t *event);

/* Returns the count, times @weight. If @bounded, a bound that is absent is the count itself. */
struct count count_parse(const json_t *value, double weight, bool bounded);

/* Notes each on the job. */
void warnings_parse(struct profile *profile, const json_t *warnings);

#endif
