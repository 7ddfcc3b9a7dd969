/* SPDX-License-Identifier: BSD-3-Clause */
/* Profiles for programs. docs/profiling.md has report's fields, and docs/commands.md has stat's. */
#ifndef ZEN_OUTPUT_JSON_H
#define ZEN_OUTPUT_JSON_H

#include <jansson.h>
#include <stdio.h>

#include "profile/compare.h"

#define JSON_DIGITS 12 /* of a number with a fraction */

/* report: one object, of one run or of several. */
void json_write_report(FILE *stream, const struct comparison *comparison);

/* stat: an object on one line. @span is "interval" or "total". */
void json_write_span(FILE *stream, const struct profile *profile, const char *span);

/* New objects for one row of a report, and for a span. CSV's fields are taken from these. */
json_t *json_of_row(const struct profile *profile, const struct row *row);
json_t *json_of_span(const struct profile *profile, const char *span);

/* Appends @notes to @object's "notes" and "note_codes". */
void json_add_notes(json_t *object, const struct note_list *notes);

#endif
