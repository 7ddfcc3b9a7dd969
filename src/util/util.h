/* SPDX-License-Identifier: BSD-3-Clause */
/* What all of the tool shares: exit statuses, error messages, texts and output files. */
#ifndef ZEN_UTIL_UTIL_H
#define ZEN_UTIL_UTIL_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#define PROGRAM "papi_amd_uncore"

enum {
	EXIT_FINE,
	EXIT_NO, /* the answer is no */
	EXIT_USAGE,
};

/* Prints a line on standard error, after the program's name. */
void pr_err(const char *format, ...) __attribute__((format(printf, 1, 2)));
void vpr_err(const char *format, va_list args) __attribute__((format(printf, 1, 0)));

/* Returns @pointer, or exits if that is NULL for want of memory. */
void *or_die(void *pointer) __attribute__((returns_nonnull));

/* Returns new text, for the caller to free. */
char *text_new(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *vtext_new(const char *format, va_list args)
	__attribute__((format(printf, 1, 0), returns_nonnull));

/* Copies @text to @kept, unless that has one, or @text is NULL or empty. */
void text_keep_first(char **kept, const char *text);

/* ".", unless @sentence has one. */
const char *full_stop(const char *sentence);

/* Frees @text, and returns it as UTF-8. Text that is not is taken for Latin-1, to lose nothing. */
char *text_as_utf8(char *text);

/* Opens @path for writing; or complains, and returns NULL. */
FILE *file_create(const char *path);

/* Closes @stream. Complains about @name, and returns false, if any of its output was lost. */
bool file_close(FILE *stream, const char *name);

#endif
