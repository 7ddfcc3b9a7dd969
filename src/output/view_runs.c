// SPDX-License-Identifier: BSD-3-Clause
/*
 * report's table of several runs: a set of columns for each variant, named A, B and so on. The
 * source of each line is a struct compared.
 */
#include "output/view.h"

#define MOST_NAMED 3 /* of a variant's directories */

static void add_heading(struct table *t, const struct variant *variant, const char *letter)
{
	const struct profile *first = variant->runs[0];
	const char *names = first->directory;

	for (size_t i = 1; i < variant->nr_runs && i <= MOST_NAMED; i++)
		names = table_text(t, "%s %s", names,
				   i < MOST_NAMED ? variant->runs[i]->directory : "...");
	table_add_paragraph(t, &t->heading, letter,
			    table_text(t, "%s%s%s; %zu run%s (%s)",
				       first->command ? first->command : "",
				       first->command ? "; " : "", view_size(t, first),
				       variant->nr_runs, plural(variant->nr_runs), names));
}

static void add_lines(struct table *t, const struct comparison *c)
{
	for (const struct compared *line = c->lines; line < c->lines + c->nr_lines; line++) {
		bool minor = true;

		for (size_t run = 0; run < c->nr_runs; run++)
			minor &= !line->rows[run] || view_is_minor(c->runs[run], line->rows[run]);
		table_add_line(t, (struct line){ view_name(&t->arena, c->runs[0], line->row), line,
						 line->row->depth, line->row->kind == ROW_JOB,
						 minor });
	}
}

/* Returns the largest. */
static long double add_medians(struct table *t, const struct comparison *c, size_t variant,
			       const char *title, enum field field)
{
	struct column *column =
		table_add_column(t, title, field == FIELD_SECONDS ? "seconds" : "GB/s");

	column->may_break = field == FIELD_SECONDS;
	for_each_line(i, t)
		column->cells[i].value =
			comparison_spread(c, t->lines[i].source, variant, field).median;
	return table_format(t, column, 3);
}

static void add_ranges(struct table *t, const struct comparison *c, size_t variant,
		       long double largest)
{
	struct column *column = table_add_column(t, "", "range");

	for_each_line(i, t) {
		struct spread s = comparison_spread(c, t->lines[i].source, variant, FIELD_SECONDS);

		if (!isnan(s.median))
			column->cells[i].text =
				table_text(t, "%s-%s", table_figure(&t->arena, s.min, largest, 3),
					   table_figure(&t->arena, s.max, largest, 3));
	}
}

static void add_speedups(struct table *t, const struct comparison *c, size_t variant)
{
	struct column *column = table_add_column(t, "speed-", "up ");

	for_each_line(i, t) {
		enum verdict verdict;
		double speedup = comparison_speedup(c, t->lines[i].source, variant, &verdict);
		const char *mark = " ";

		if (verdict == VERDICT_NOISE)
			mark = table_add_footnote(
				       t, "~", NULL, NULL,
				       "The range meets that of A, so the difference may be noise.")
				       ->mark;
		else if (verdict == VERDICT_UNTESTED)
			mark = table_add_footnote(t, "?", NULL, NULL, COMPARE_UNTESTED)->mark;
		column->cells[i].text =
			table_text(t, "%s%s", table_figure(&t->arena, speedup, 1, 2), mark);
		column->cells[i].colour = verdict == VERDICT_REAL ? BOLD : PLAIN;
	}
}

static void add_variant(struct table *t, const struct comparison *c, size_t index)
{
	const struct variant *variant = &c->variants[index];
	const char *letter = index < 26 ? table_text(t, "%c", 'A' + (int)index)
					: table_text(t, "#%zu", index + 1);
	long double largest = add_medians(t, c, index, letter, FIELD_SECONDS);
	bool qualified = field_is_qualified(variant->runs[0], FIELD_DRAM_GB_PER_S);

	add_heading(t, variant, letter);
	if (variant->nr_runs > 1)
		add_ranges(t, c, index, largest);
	if (field_is_counted(variant->runs[0], FIELD_DRAM_GB_PER_S))
		add_medians(t, c, index, qualified ? "DRAM*" : "DRAM", FIELD_DRAM_GB_PER_S);
	view_note_event(t, &variant->runs[0]->events[EVENT_DRAM]);
	if (index)
		add_speedups(t, c, index);
}

#define MODELLED (1u << ZEN_NR_FLAGS) /* beside the flags */

static unsigned flags_of(const struct table *t, const struct comparison *c, size_t run)
{
	unsigned flags = c->runs[run]->modelled ? MODELLED : 0;

	for_each_line(i, t) {
		const struct compared *line = t->lines[i].source;

		flags |= line->rows[run] ? line->rows[run]->flags : 0;
	}
	for (const struct note *note = c->runs[run]->notes.first; note; note = note->next)
		flags |= note->flag;
	return flags & ~(FLAGS_OF_EVENTS | ZEN_FLAG_HINT | ZEN_FLAG_NOT_COUNTED);
}

/* What may be wrong, in brief, with the runs that it is true of unless that is all of them. */
static void add_warnings(struct table *t, const struct comparison *c)
{
	unsigned common = ~0u;

	for (size_t run = 0; run < c->nr_runs; run++)
		common &= flags_of(t, c, run);
	for (size_t run = 0; run < c->nr_runs; run++) {
		unsigned flags = flags_of(t, c, run);

		for (unsigned flag = 1; flag <= MODELLED; flag <<= 1)
			if (flags & flag)
				table_add_footnote(t, "-", NULL,
						   common & flag ? NULL : c->runs[run]->directory,
						   flag == MODELLED ? c->runs[run]->modelled
								    : zen_flag_meaning(flag));
	}
}

struct table view_of_report(const struct comparison *comparison, bool all)
{
	struct table table = { .names_title = "region" };
	size_t nr_minor;

	if (comparison->nr_runs == 1)
		return view_of_run(comparison->runs[0], all);
	add_lines(&table, comparison);
	nr_minor = table_prune(&table, all);
	for (size_t i = 0; i < comparison->nr_variants; i++)
		add_variant(&table, comparison, i);
	add_warnings(&table, comparison);
	view_note_job(&table, &comparison->notes, nr_minor);
	return table;
}
