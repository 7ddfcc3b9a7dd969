/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A file of JSON lines, each written as it happens, so that a killed job loses none of them; and
 * the parts that its records share. docs/formats.md has their members.
 */
#ifndef ZEN_JOB_JOURNAL_H
#define ZEN_JOB_JOURNAL_H

#include <jansson.h>
#include <stdbool.h>

#include "base/bitmap.h"
#include "counting/set.h"

struct journal {
	int fd;
	int error;     /* the errno of the first failure; later lines are still tried */
	bool cut;      /* the last line is not whole */
	uint64_t size; /* so far */
};

/* Makes @path, which must be new, in directory @at. Returns false, with the error set, if not. */
bool journal_create(struct journal *journal, int at, const char *path);

/* Writes @record as a line, and frees it. */
void journal_add(struct journal *journal, json_t *record);

/* Returns the error, which is ENOENT if the file was removed meanwhile. */
int journal_close(struct journal *journal);

/* Moves the members of @more into @record, and returns that. */
json_t *journal_extend(json_t *record, json_t *more);

/* A string, or null for NULL. If @text is not UTF-8, each byte past ASCII becomes "?". */
json_t *journal_text(const char *text);

/* A number, or null for 0. */
json_t *journal_count(int count);

/* A list such as "0-3,8". */
json_t *journal_cpus(const struct zen_bitmap *cpus);

/* A count with its bounds, times and causes. It is null if it was not all measured at some time. */
json_t *journal_value(const struct zen_value *value);

/* Adds to the array @warnings one with @flag, an enum zen_flag, and a sentence. */
void journal_warn(json_t *warnings, unsigned flag, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif
