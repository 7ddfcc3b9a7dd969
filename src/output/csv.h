/* SPDX-License-Identifier: BSD-3-Clause */
/* The members of json.h's objects as CSV, with RFC 4180's quoting. New columns go at the end. */
#ifndef ZEN_OUTPUT_CSV_H
#define ZEN_OUTPUT_CSV_H

#include <stdio.h>

#include "profile/compare.h"

/* report: a heading, and a line for each row of each run. */
void csv_write_report(FILE *stream, const struct comparison *comparison);

/* stat: a line for each socket of each event, and one for all; if @first, after a heading. */
void csv_write_span(FILE *stream, const struct profile *profile, const char *span, bool first);

#endif
