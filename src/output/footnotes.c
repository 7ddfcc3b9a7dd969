// SPDX-License-Identifier: BSD-3-Clause
#include "output/footnotes.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "util/util.h"

#define MOST_DETAILS 4	/* rows whose figures a footnote gives */
#define MOST_SUBJECTS 8 /* that it names */
#define MOST_ALIKE 10	/* notes on the job with one flag, such as a file each */

struct footnote {
	struct footnote *next;
	unsigned number;
	char *text;
	char *subjects[MOST_SUBJECTS], *details[MOST_SUBJECTS];
	size_t nr_subjects;  /* the arrays have the first ones */
	bool details_differ; /* among them all */
};

static bool same(const char *a, const char *b)
{
	return a == b || (a && b && strcmp(a, b) == 0);
}

static struct footnote *record(struct footnotes *notes, const char *text, const char *subject,
			       const char *detail)
{
	struct footnote **link = &notes->first, *note;
	unsigned number = 1;

	for (; *link && !same((*link)->text, text); link = &(*link)->next)
		number++;
	if (!*link) {
		*link = or_die(calloc(1, sizeof(**link)));
		(*link)->number = number;
		(*link)->text = text_new("%s", text);
	}
	note = *link;
	for (size_t i = 0; i < note->nr_subjects && i < MOST_SUBJECTS; i++)
		if (same(note->subjects[i], subject) && same(note->details[i], detail))
			return note;
	note->details_differ |= note->nr_subjects && !same(note->details[0], detail);
	if (note->nr_subjects < MOST_SUBJECTS) {
		note->subjects[note->nr_subjects] = text_new("%s", subject);
		note->details[note->nr_subjects] = detail ? text_new("%s", detail) : NULL;
	}
	note->nr_subjects++;
	return note;
}

void footnotes_add(struct footnotes *notes, const char *text, const char *subject)
{
	record(notes, text, subject, NULL);
}

static void drop_first(struct footnotes *notes)
{
	struct footnote *note = notes->first;

	for (size_t i = 0; i < MOST_SUBJECTS; i++) {
		free(note->subjects[i]);
		free(note->details[i]);
	}
	notes->first = note->next;
	free(note->text);
	free(note);
}

/* Returns up to @most of @note's subjects, each with its detail. */
static char *list_subjects(const struct footnote *note, size_t most)
{
	const char *between = note->details_differ ? "; " : ", ";
	char *list = text_new("%s", "");

	for (size_t i = 0; i <= most && i < note->nr_subjects; i++) {
		const char *detail = i < most ? note->details[i] : NULL;
		char *before = list;

		list = text_new("%s%s%s%s%s", before, i ? between : "",
				i < most ? note->subjects[i] : "and more", detail ? ": " : "",
				detail ? detail : "");
		free(before);
	}
	return list;
}

void footnotes_flush(struct footnotes *notes, struct table *table, const char *mark,
		     enum colour colour, const char *lead)
{
	for (; notes->first; drop_first(notes)) {
		char *subjects = list_subjects(notes->first, MOST_SUBJECTS);

		table_add_paragraph(&table->footnotes, mark, colour,
				    text_new("%s (%s): %s", lead, subjects, notes->first->text));
		free(subjects);
	}
}

void footnotes_add_row(struct footnotes *notes, const struct row *row, const char *name,
		       struct cell *marks)
{
	char numbers[256] = "";

	for (const struct note *note = row->notes.first; note; note = note->next)
		if (!note->of_event)
			zen_append(numbers, sizeof(numbers), ",%u",
				   record(notes, note->text, name, note->detail)->number);

	/* Ranks and intervals are too many to have notes. */
	zen_for_each_flag(flag, row->notes.first ? 0 : row->flags & ~(unsigned)FLAGS_OF_EVENTS)
		zen_append(numbers, sizeof(numbers), ",%u",
			   record(notes, zen_flag_meaning(flag), name, NULL)->number);
	if (*numbers)
		*marks = (struct cell){ text_new("%s", numbers + 1), YELLOW };
}

void footnotes_flush_rows(struct footnotes *notes, struct table *table)
{
	for (; notes->first; drop_first(notes)) {
		const struct footnote *note = notes->first;
		bool listed = note->details_differ || (note->details[0] && note->nr_subjects == 1);
		char *list = listed ? list_subjects(note, MOST_DETAILS) : NULL, mark[16];
		const char *detail = listed ? list : note->details[0];

		snprintf(mark, sizeof(mark), "%u", note->number);
		table_add_paragraph(&table->footnotes, mark, YELLOW,
				    detail ? text_new("%s (%s)", note->text, detail)
					   : text_new("%s", note->text));
		free(list);
	}
}

/* @reasons has one on each line, or is NULL. */
static void add_lines(struct footnotes *notes, const char *reasons, const struct event *event)
{
	char *copy = text_new("%s", reasons ? reasons : ""), *rest;

	for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		record(notes, line, event->label, NULL);
	free(copy);
}

void footnotes_of_events(struct table *table, const struct profile *profile, const bool *shown)
{
	struct footnotes unconfirmed = { 0 }, approximate = { 0 }, scope = { 0 };

	for (int i = 0; i < profile->nr_events; i++) {
		const struct event *event = &profile->events[i];

		if (!shown[i])
			continue;
		add_lines(&unconfirmed, event->unconfirmed, event);
		add_lines(&approximate, event->approximate, event);
		add_lines(&scope, event->scope, event);
	}
	footnotes_flush(&unconfirmed, table, "*", CYAN, "Unconfirmed");
	footnotes_flush(&approximate, table, "*", CYAN, "Only an estimate");
	footnotes_flush(&scope, table, "*", CYAN, "Of part of the node only");
}

void footnotes_of_job(struct table *table, const struct note_list *notes)
{
	static const unsigned in_order[] = { ZEN_FLAG_IMBALANCE,
					     ~(unsigned)(ZEN_FLAG_IMBALANCE | ZEN_FLAG_HINT),
					     ZEN_FLAG_HINT };
	size_t seen[ZEN_NR_FLAGS] = { 0 }, more = 0;

	for (size_t i = 0; i < ZEN_COUNT(in_order); i++) {
		for (const struct note *note = notes->first; note; note = note->next) {
			if (!(note->flag & in_order[i]))
				continue;
			if (seen[__builtin_ctz(note->flag)]++ < MOST_ALIKE)
				table_add_paragraph(&table->footnotes, "-", YELLOW,
						    note_sentence(note));
			else
				more++;
		}
	}
	if (more)
		table_add_paragraph(
			&table->footnotes, "-", YELLOW,
			text_new("--json gives %zu more such note%s.", more, plural(more)));
}
