/* SPDX-License-Identifier: BSD-3-Clause */
/* The footnotes of a table, gathered so that each is said once. */
#ifndef ZEN_OUTPUT_FOOTNOTES_H
#define ZEN_OUTPUT_FOOTNOTES_H

#include "output/table.h"
#include "profile/profile.h"

/* These are true of an event in every row, so they mark columns. */
#define FLAGS_OF_EVENTS (ZEN_FLAG_UNCONFIRMED | ZEN_FLAG_APPROXIMATE | ZEN_FLAG_SCOPE)

/* Texts, each with the things that it is true of. All zero is empty. */
struct footnotes {
	struct footnote *first;
};

/* Records that @text is true of @subject. */
void footnotes_add(struct footnotes *notes, const char *text, const char *subject);

/* Adds each text to @table, as "@lead (subjects): text", and empties @notes. */
void footnotes_flush(struct footnotes *notes, struct table *table, const char *mark,
		     enum colour colour, const char *lead);

/* Records the notes on @row, which is called @name, and puts their numbers in @marks. */
void footnotes_add_row(struct footnotes *notes, const struct row *row, const char *name,
		       struct cell *marks);

/* Adds those to @table under their numbers, and empties @notes. */
void footnotes_flush_rows(struct footnotes *notes, struct table *table);

/* Adds, under "*", what qualifies each event that is @shown: one bool for each of @profile's. */
void footnotes_of_events(struct table *table, const struct profile *profile, const bool *shown);

/* Adds a job's @notes: findings first and advice last. */
void footnotes_of_job(struct table *table, const struct note_list *notes);

#endif
