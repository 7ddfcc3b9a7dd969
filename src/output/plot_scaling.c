// SPDX-License-Identifier: BSD-3-Clause
/* Bandwidth against threads or ranks: the median of each set of repeats, with its range. */
#include <sys/param.h>

#include "output/canvas.h"

#define HEIGHT 2.6
#define MOST_REGIONS (CANVAS_COLOURS - 1) /* the total is black */

static double size_of(const struct variant *variant)
{
	return (double)variant->runs[0]->total->nr_ranks * MAX(variant->runs[0]->threads, 1);
}

static bool has_rate(const struct canvas *canvas, const struct row *row)
{
	return !isnan(canvas_value(canvas, row, FIELD_DRAM_GB_PER_S));
}

/* Writes the points of the first run's @row. Returns the highest, and adds every run's @marks. */
static double write_points(struct canvas *canvas, const struct row *row, unsigned *marks)
{
	const struct comparison *c = canvas->comparison;
	const struct compared *line = c->lines;
	double most = NAN;

	while (line->rows[0] != row)
		line++;
	for (size_t i = 0; i < c->nr_runs; i++)
		*marks |= line->rows[i] ? canvas_marks(c->runs[i], line->rows[i]) : 0;
	for (size_t i = 0; i < c->nr_variants; i++) {
		struct spread s = comparison_spread(c, line, i, FIELD_DRAM_GB_PER_S);

		fprintf(canvas->stream, "%g %g %g %g\n", size_of(&c->variants[i]), s.median, s.min,
			s.max);
		most = fmax(most, s.max);
	}
	fputs("\n\n", canvas->stream);
	return most;
}

void draw_scaling(struct canvas *canvas)
{
	const struct comparison *c = canvas->comparison;
	const struct profile *first = canvas->profile;
	bool ranks = false, threads = false, nodes = false, distinct = true;
	const struct row *rows[MOST_REGIONS + 1];
	size_t count = canvas_choose(canvas, has_rate, rows, MOST_REGIONS);
	double widest = 0, top = NAN;

	for (const struct variant *v = c->variants; v < c->variants + c->nr_variants; v++) {
		ranks |= v->runs[0]->total->nr_ranks != first->total->nr_ranks;
		threads |= v->runs[0]->threads != first->threads;
		nodes |= v->runs[0]->total->nr_nodes != first->total->nr_nodes;
		widest = fmax(widest, size_of(v));
		for (const struct variant *other = c->variants; other < v; other++)
			distinct &= size_of(other) != size_of(v);
	}
	rows[count++] = first->total;
	fputs("$runs << END\n# for each region: threads in all, and median, least and most GB/s\n",
	      canvas->stream);
	for (size_t i = 0; i < count; i++) {
		const char *style = canvas_text(canvas, "lt %zu lw 1.3",
						i + 1 < count ? i + 1 : CANVAS_COLOURS);
		unsigned marks = 0;

		top = fmax(top, write_points(canvas, rows[i], &marks));
		canvas_key(canvas, canvas_label(canvas, rows, count, i, marks), style);
		canvas_plot(canvas, "$runs index %zu with points %s pt 7 ps 0.5", i, style);
		canvas_plot(canvas,
			    "$runs index %zu using 1:3:(0):($4 - $3) with vectors nohead %s", i,
			    style);
		if (distinct)
			canvas_plot(canvas, "$runs index %zu smooth unique with lines %s", i,
				    style);
	}
	fputs("END\n", canvas->stream);
	if (isnan(top) || (!ranks && !threads)) {
		canvas->lacks = isnan(top) ? "no run's DRAM bandwidth is known"
					   : "the runs have the same ranks and threads";
		return;
	}
	if (!distinct)
		canvas->lacks =
			"some runs of one size are not repeats, so no line joins the points";
	canvas->height = HEIGHT;
	canvas->x_label = !ranks || first->threads > 1 || threads ? "Threads in all" : "Ranks";
	canvas_x_axis(canvas, widest * 1.04, 1);
	nodes |= first->total->pooled;
	canvas_y_axis(canvas, top,
		      nodes ? NAN : first->peak.bytes_per_s / 1e9 * first->total->nr_nodes, 0);
}
