/* SPDX-License-Identifier: BSD-3-Clause */
/* What people are shown of a profile: which rows, which columns, and each warning once. */
#ifndef ZEN_OUTPUT_VIEW_H
#define ZEN_OUTPUT_VIEW_H

#include "output/table.h"
#include "profile/compare.h"

/* Below this share, a row's bytes are not called exact. */
#define VIEW_EXACT 0.995

/* report's table of one run. It leaves the minor regions out, unless it is to have @all. */
struct table view_of_run(const struct profile *profile, bool all);

/* The same for one run, or for several side by side. */
struct table view_of_report(const struct comparison *comparison, bool all);

/* Whether @row is a region of under 1% of the time and the bytes, which no table needs to have. */
bool view_is_minor(const struct profile *profile, const struct row *row);

/* @lines are a tree. Makes those around a line that is not minor no longer so. */
void view_keep_parents(struct line *lines, size_t nr_lines);

/* Adds a footnote on the @count minor regions that @table lacks, if there are any. */
void view_note_minor(struct table *table, size_t count);

/* What to call @row. It may be the user's text. */
const char *view_name(const struct profile *profile, const struct row *row);

/* Returns text such as "4 ranks of 8 threads on 2 nodes", for the caller to free. */
char *view_size(const struct profile *profile);

#endif
