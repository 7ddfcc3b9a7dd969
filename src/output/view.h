/* SPDX-License-Identifier: BSD-3-Clause */
/* What people are shown of a profile: which rows, which columns, and each warning once. */
#ifndef ZEN_OUTPUT_VIEW_H
#define ZEN_OUTPUT_VIEW_H

#include "output/table.h"
#include "profile/compare.h"

/* Below this share, a row's bytes are not called exact. */
#define VIEW_EXACT 0.995

/* These flags are true of an event in every row, so they mark its columns. */
#define FLAGS_OF_EVENTS (unsigned)(ZEN_FLAG_UNCONFIRMED | ZEN_FLAG_APPROXIMATE | ZEN_FLAG_SCOPE)

/* report's table of one run, or of several side by side. Only with @all has it the minor regions.
 */
struct table view_of_report(const struct comparison *comparison, bool all);
struct table view_of_run(const struct profile *profile, bool all);

/* Whether @row is a region of under 1% of the time and the bytes, which no table needs to have. */
bool view_is_minor(const struct profile *profile, const struct row *row);

/* What to call @row. It may be the user's text; a long name loses its template arguments. */
const char *view_name(struct arena *arena, const struct profile *profile, const struct row *row);

/* Such as "4 ranks of 8 threads on 2 nodes". */
const char *view_size(struct table *table, const struct profile *profile);

/* Adds, under "*", what qualifies @event. */
void view_note_event(struct table *table, const struct event *event);

/* Adds a job's @notes, findings first and advice last; and says if @nr_minor rows are left out. */
void view_note_job(struct table *table, const struct note_list *notes, size_t nr_minor);

#endif
