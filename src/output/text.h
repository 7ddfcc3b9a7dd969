/* SPDX-License-Identifier: BSD-3-Clause */
/* A table as text. The user's control characters never reach the terminal. */
#ifndef ZEN_OUTPUT_TEXT_H
#define ZEN_OUTPUT_TEXT_H

#include "output/table.h"

void text_write(const struct terminal *out, const struct table *table);

/* Only its lines, to go under an earlier table that has the same columns. */
void text_write_lines(const struct terminal *out, const struct table *table);

/* The characters that a line takes, with all the columns side by side. */
int text_width(const struct table *table);

#endif
