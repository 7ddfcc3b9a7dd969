/* SPDX-License-Identifier: BSD-3-Clause */
/* CSV, with RFC 4180's quoting. */
#ifndef ZEN_OUTPUT_CSV_H
#define ZEN_OUTPUT_CSV_H

#include <stdio.h>

#include "profile/record.h"

/* Writes @text as one field, with no comma before or after. NULL is the empty field. */
void csv_text(FILE *stream, const char *text);

/* A line for each socket of each record, and one for it as a whole. docs/commands.md has the fields. */
void csv_print_heading(FILE *stream);
void csv_print_records(FILE *stream, const struct records *records);

#endif
