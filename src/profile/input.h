/* SPDX-License-Identifier: BSD-3-Clause */
/* The files and directories that report reads. Each failure's text begins with the path. */
#ifndef ZEN_PROFILE_INPUT_H
#define ZEN_PROFILE_INPUT_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

#define MIB ((size_t)1 << 20)

struct input {
	char *buffer;
	const char *text, *end; /* after any byte-order mark; *end is 0 */
};

/* Reads a regular file of at most @limit bytes. The caller frees @input->buffer. */
bool input_read(struct input *input, const char *path, size_t limit, struct zen_error *err);

/* Puts Jansson's complaint about @path into @err, and returns false. */
bool input_fail(const char *path, const json_error_t *why, struct zen_error *err);

/* Returns the object in @path, if its "format" is @format and we know its "version"; or NULL. */
json_t *input_document(const char *path, const char *format, int version, struct zen_error *err);

/*
 * Gives @take the object on each line of @path, until it returns false for a malformed one. A last
 * line that was cut as it was written is passed over.
 */
bool input_lines(const char *path, size_t limit, bool (*take)(json_t *object, void *context),
		 void *context, struct zen_error *err);

/* The paths that match @pattern inside @directory: by their last names, with numbers in order. */
struct paths {
	char **path;
	size_t count;
};

struct paths paths_find(const char *directory, const char *pattern);
void paths_free(struct paths *paths);

/* Returns new text, for the caller to free. */
char *text_new(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Copies @text to @kept, unless that has one, or @text is NULL or empty. */
void text_keep_first(char **kept, const char *text);

/* ".", unless @sentence has one. */
const char *full_stop(const char *sentence);

/* Frees @text, and returns it as UTF-8. Text that is not is taken for Latin-1, to lose nothing. */
char *text_as_utf8(char *text);

/* @object's member @key: NULL unless it is a string, and NAN unless it is a number of 0 or more. */
const char *member_text(const json_t *object, const char *key);
long double member_number(const json_t *object, const char *key);

/* Whether @object's member @key is the string @text. */
bool member_is(const json_t *object, const char *key, const char *text);

#endif
