/* SPDX-License-Identifier: BSD-3-Clause */
/* A file of JSON lines, each written as it happens, so that a killed job loses none of them. */
#ifndef ZEN_JOB_JOURNAL_H
#define ZEN_JOB_JOURNAL_H

#include <jansson.h>
#include <stdbool.h>

#include "profile/record.h"

struct journal {
	int fd;
	int error; /* the errno of the first failure; nothing is written after it */
};

/* Makes the file @path, which must be new. Returns false, with the error set, if it cannot. */
bool journal_create(struct journal *journal, const char *path);

/* Writes @record as a line, and frees it. */
void journal_add(struct journal *journal, json_t *record);

/* Returns the error. */
int journal_close(struct journal *journal);

/* A string, or null for NULL. If @text is not UTF-8, each byte past ASCII becomes "?". */
json_t *journal_text(const char *text);

/* A count with its times and doubts. */
json_t *journal_value(const struct amount *amount);

#endif
