// SPDX-License-Identifier: BSD-3-Clause
#include "profile/compare.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/util.h"

static bool same_text(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

/* run looks at a rank's threads only now and then, so it can miss those of a short run. */
static bool have_same_threads(const struct profile *a, const struct profile *b)
{
	return a->threads == b->threads ||
	       (a->threads_allowed == b->threads_allowed && fmin(a->total->ns, b->total->ns) < 1e9);
}

/* PAPI_hl's files name no command, so nothing shows that two such runs are of the same one. */
static bool are_repeats(const struct profile *a, const struct profile *b)
{
	return a->command && same_text(a->command, b->command) &&
	       a->command_hash == b->command_hash && have_same_threads(a, b) &&
	       a->total->nr_ranks == b->total->nr_ranks &&
	       a->total->nr_nodes == b->total->nr_nodes && same_text(a->processor, b->processor) &&
	       same_text(a->modelled, b->modelled);
}

static void find_variants(struct comparison *c, struct profile *const *runs, size_t nr_runs)
{
	bool *taken = or_die(calloc(nr_runs, sizeof(*taken)));

	for (size_t first = 0; first < nr_runs; first++) {
		struct variant *variant;

		if (taken[first])
			continue;
		variant = &c->variants[c->nr_variants++];
		variant->runs = &c->runs[c->nr_runs];
		for (size_t i = first; i < nr_runs; i++) {
			if (i != first && !are_repeats(runs[first], runs[i]))
				continue;
			taken[i] = true;
			runs[first]->threads = MAX(runs[first]->threads, runs[i]->threads);
			variant->runs[variant->nr_runs++] = runs[i];
			c->nr_runs++;
		}
	}
	free(taken);
}

/* The row that has @row's path in @all, which is the union of the runs' trees. */
static struct row *counterpart(struct profile *all, const struct row *row)
{
	struct row *found = NULL;

	for (unsigned depth = 0; depth <= row->depth; depth++) {
		const struct row *ancestor = row;

		while (ancestor->depth > depth)
			ancestor = ancestor->parent;
		found = profile_region(all, found, ancestor->name);
	}
	return found;
}

static void find_lines(struct comparison *c)
{
	struct profile *all = profile_new(VIEW_TREE);

	for (size_t run = 0; run < c->nr_runs; run++)
		for_each_row(row, &c->runs[run]->regions)
			counterpart(all, row);
	profile_order_regions(all);

	c->nr_lines = all->regions.count + 1;
	c->lines = or_die(calloc(c->nr_lines, sizeof(*c->lines)));
	for (size_t i = 0; i < c->nr_lines; i++)
		c->lines[i].rows = or_die(calloc(c->nr_runs + 1, sizeof(struct row *)));
	for (size_t run = c->nr_runs; run--;) {
		struct compared *line = &c->lines[c->nr_lines - 1];

		line->row = line->rows[run] = c->runs[run]->total;
		for_each_row(row, &c->runs[run]->regions) {
			line = &c->lines[counterpart(all, row)->number];
			line->row = line->rows[run] = row;
		}
	}
	profile_free(all);
}

struct comparison *comparison_new(struct profile *const *runs, size_t nr_runs)
{
	struct comparison *c = or_die(calloc(1, sizeof(*c)));
	bool single = false;

	c->runs = or_die(calloc(nr_runs, sizeof(struct profile *)));
	c->variants = or_die(calloc(nr_runs, sizeof(*c->variants)));
	find_variants(c, runs, nr_runs);
	find_lines(c);

	for (size_t i = 0; i < c->nr_variants; i++)
		single |= c->variants[i].nr_runs == 1;
	if (single && c->nr_variants > 1)
		note_append(&c->notes, ZEN_FLAG_HINT, text_new(COMPARE_UNTESTED), NULL);
	if (c->nr_variants == 1)
		note_append(&c->notes, ZEN_FLAG_HINT,
			    text_new("These runs have the same command, ranks and threads, so they "
				     "are taken for repeats."),
			    NULL);
	return c;
}

void comparison_free(struct comparison *c)
{
	for (size_t i = 0; i < c->nr_lines; i++)
		free(c->lines[i].rows);
	notes_free(&c->notes);
	free(c->lines);
	free(c->variants);
	free(c->runs);
	free(c);
}

static int compare_numbers(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

struct spread comparison_spread(const struct comparison *c, const struct compared *line,
				size_t variant, enum field field)
{
	const struct variant *v = &c->variants[variant];
	const struct row **rows = line->rows + (v->runs - c->runs);
	double *values = or_die(calloc(v->nr_runs, sizeof(*values)));
	struct spread spread = { NAN, NAN, NAN };
	size_t n;

	for (n = 0; n < v->nr_runs && rows[n]; n++) {
		values[n] = (double)field_value(v->runs[n], rows[n], field);
		if (isnan(values[n]))
			break;
	}
	if (n == v->nr_runs) {
		qsort(values, n, sizeof(*values), compare_numbers);
		spread = (struct spread){ (values[(n - 1) / 2] + values[n / 2]) / 2, values[0],
					  values[n - 1] };
	}
	free(values);
	return spread;
}

/* A run that was killed or failed, or whose record was cut, is short, and no faster for that. */
static bool all_finished(const struct variant *variant)
{
	for (size_t i = 0; i < variant->nr_runs; i++)
		if (variant->runs[i]->unfinished || variant->runs[i]->total->reasons & REASON_CUT)
			return false;
	return true;
}

double comparison_speedup(const struct comparison *c, const struct compared *line, size_t variant,
			  enum verdict *verdict)
{
	struct spread first = comparison_spread(c, line, 0, FIELD_SECONDS);
	struct spread other = comparison_spread(c, line, variant, FIELD_SECONDS);
	const struct variant *a = &c->variants[0], *b = &c->variants[variant];
	bool same_span =
		line->row->kind != ROW_JOB || a->runs[0]->whole_run == b->runs[0]->whole_run;
	double speedup = other.median > 0 && same_span && all_finished(a) && all_finished(b)
				 ? first.median / other.median
				 : NAN;

	if (!variant || isnan(speedup))
		*verdict = VERDICT_NONE;
	else if (a->nr_runs == 1 || b->nr_runs == 1)
		*verdict = VERDICT_UNTESTED;
	else
		*verdict = first.max < other.min || other.max < first.min ? VERDICT_REAL
									  : VERDICT_NOISE;
	return speedup;
}
