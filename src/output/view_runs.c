// SPDX-License-Identifier: BSD-3-Clause
/* report's table of several runs: a set of columns for each variant, named A, B and so on. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "output/footnotes.h"
#include "output/view.h"
#include "util/util.h"

#define MOST_NAMED 3 /* of a variant's directories */

struct builder {
	const struct comparison *comparison;
	struct table table;
	const struct compared **lines; /* behind the table's */
	long double *values;	       /* for one column at a time */
	unsigned verdicts;	       /* a bit for each that some speed-up has */
};

/* As a spreadsheet names its columns. */
static const char *letters_of(size_t variant, char buffer[16])
{
	char *start = buffer + 15;

	*start = '\0';
	for (size_t rest = variant + 1; rest; rest = (rest - 1) / 26)
		*--start = (char)('A' + (rest - 1) % 26);
	return start;
}

static void add_heading(struct builder *b, size_t index, const char *letters)
{
	const struct variant *variant = &b->comparison->variants[index];
	const struct profile *first = variant->runs[0];
	char *size = view_size(first), names[1024] = "";

	for (size_t i = 0; i < variant->nr_runs && i <= MOST_NAMED; i++)
		zen_append(names, sizeof(names), "%s%s", i ? " " : "",
			   i < MOST_NAMED ? variant->runs[i]->directory : "...");
	table_add_paragraph(&b->table.heading, letters, BOLD,
			    text_new("%s%s%s; %zu run%s (%s)", first->command ? first->command : "",
				     first->command ? "; " : "", size, variant->nr_runs,
				     plural(variant->nr_runs), names));
	free(size);
}

/* Returns how many minor lines it left out. */
static size_t add_lines(struct builder *b)
{
	const struct comparison *c = b->comparison;
	struct line *lines = or_die(calloc(c->nr_lines, sizeof(*lines)));

	for (size_t i = 0; i < c->nr_lines; i++) {
		lines[i] = (struct line){ .depth = c->lines[i].row->depth,
					  .starts_part = i + 1 == c->nr_lines,
					  .minor = true };
		for (size_t run = 0; run < c->nr_runs; run++)
			if (c->lines[i].rows[run])
				lines[i].minor &=
					view_is_minor(c->runs[run], c->lines[i].rows[run]);
	}
	view_keep_parents(lines, c->nr_lines);
	for (size_t i = 0; i < c->nr_lines; i++) {
		if (lines[i].minor)
			continue;
		lines[i].name = text_new("%s", lines[i].starts_part
						       ? view_name(c->runs[0], c->runs[0]->total)
						       : c->lines[i].row->name);
		b->lines[b->table.nr_lines] = &c->lines[i];
		table_add_line(&b->table, lines[i]);
	}
	free(lines);
	return c->nr_lines - b->table.nr_lines;
}

static struct column *add_medians(struct builder *b, size_t variant, const char *title,
				  const char *unit, enum field field)
{
	for (size_t i = 0; i < b->table.nr_lines; i++)
		b->values[i] = comparison_spread(b->comparison, b->lines[i], variant, field).median;
	return table_add_figures(&b->table, title, unit, b->values, 3);
}

/* With the decimals of the medians, which are in @b->values. */
static void add_ranges(struct builder *b, size_t variant)
{
	struct column *column = table_add_column(&b->table, "", "range");
	long double largest = 0;

	for (size_t i = 0; i < b->table.nr_lines; i++)
		largest = fmaxl(largest, b->values[i]);
	for (size_t i = 0; i < b->table.nr_lines; i++) {
		struct spread s =
			comparison_spread(b->comparison, b->lines[i], variant, FIELD_SECONDS);
		char *min = table_figure(s.min, largest, 3), *max = table_figure(s.max, largest, 3);

		if (!isnan(s.median))
			column->cells[i].text = text_new("%s-%s", min, max);
		free(min);
		free(max);
	}
}

static void add_speedups(struct builder *b, size_t variant)
{
	struct column *column = table_add_column(&b->table, "speed-", "up ");

	for (size_t i = 0; i < b->table.nr_lines; i++) {
		enum verdict verdict;
		char *figure = table_figure(
			comparison_speedup(b->comparison, b->lines[i], variant, &verdict), 1, 2);
		const char *mark = verdict == VERDICT_NOISE	 ? "~"
				   : verdict == VERDICT_UNTESTED ? "?"
								 : " ";

		column->cells[i] = (struct cell){ text_new("%s%s", figure, mark),
						  verdict == VERDICT_REAL ? BOLD : PLAIN };
		b->verdicts |= 1u << verdict;
		free(figure);
	}
}

static void add_variant(struct builder *b, size_t index, const char *letters)
{
	const struct variant *variant = &b->comparison->variants[index];
	const struct profile *first = variant->runs[0];

	add_medians(b, index, letters, "seconds", FIELD_SECONDS)->may_break = true;
	if (variant->nr_runs > 1)
		add_ranges(b, index);
	if (field_is_counted(first, FIELD_DRAM_GB_PER_S))
		add_medians(b, index,
			    field_is_qualified(first, FIELD_DRAM_GB_PER_S) ? "DRAM*" : "DRAM",
			    "GB/s", FIELD_DRAM_GB_PER_S);
	if (index)
		add_speedups(b, index);
}

/* What may be wrong with each run, in brief; its own report has the rest. */
static void add_warnings(struct builder *b)
{
	const struct comparison *c = b->comparison;
	struct footnotes warnings = { 0 }, findings = { 0 }, modelled = { 0 }, qualified = { 0 };

	for (size_t run = 0; run < c->nr_runs; run++) {
		const struct profile *profile = c->runs[run];
		unsigned flags = 0;

		for (size_t i = 0; i < b->table.nr_lines; i++)
			flags |= b->lines[i]->rows[run] ? b->lines[i]->rows[run]->flags : 0;
		for (const struct note *note = profile->notes.first; note; note = note->next)
			flags |= note->flag;
		zen_for_each_flag(flag, flags & ~(unsigned)(FLAGS_OF_EVENTS | ZEN_FLAG_HINT |
							    ZEN_FLAG_NOT_COUNTED))
			footnotes_add(flag == ZEN_FLAG_IMBALANCE ? &findings : &warnings,
				      zen_flag_meaning(flag), profile->directory);
		if (field_is_qualified(profile, FIELD_DRAM_GB_PER_S))
			footnotes_add(&qualified, "its own report says what qualifies it.",
				      profile->directory);
		if (profile->modelled)
			footnotes_add(&modelled, profile->modelled, profile->directory);
	}
	footnotes_flush(&qualified, &b->table, "*", CYAN, "Unconfirmed or partial");
	footnotes_flush(&findings, &b->table, "-", YELLOW, "Uneven");
	footnotes_flush(&warnings, &b->table, "-", YELLOW, "Warning");
	footnotes_flush(&modelled, &b->table, "-", YELLOW, "Modelled");
}

static struct table view_of_runs(const struct comparison *comparison)
{
	struct builder b = {
		.comparison = comparison,
		.table.names_title = "region",
		.lines = or_die(calloc(comparison->nr_lines, sizeof(struct compared *))),
		.values = or_die(calloc(comparison->nr_lines, sizeof(long double))),
	};
	struct paragraphs *footnotes = &b.table.footnotes;
	size_t nr_minor = add_lines(&b);

	for (size_t i = 0; i < comparison->nr_variants; i++) {
		char buffer[16];
		const char *letters = letters_of(i, buffer);

		add_heading(&b, i, letters);
		add_variant(&b, i, letters);
	}
	if (b.verdicts & 1u << VERDICT_NOISE)
		table_add_paragraph(
			footnotes, "~", YELLOW,
			text_new("The range meets that of A, so the difference may be noise."));
	if (b.verdicts & 1u << VERDICT_UNTESTED)
		table_add_paragraph(
			footnotes, "?", YELLOW,
			text_new(
				"One run has no range. Repeat it to tell a difference from noise."));
	add_warnings(&b);
	footnotes_of_job(&b.table, &comparison->notes);
	view_note_minor(&b.table, nr_minor);
	free(b.values);
	free(b.lines);
	return b.table;
}

struct table view_of_report(const struct comparison *comparison, bool all)
{
	return comparison->nr_runs == 1 ? view_of_run(comparison->runs[0], all)
					: view_of_runs(comparison);
}
