// SPDX-License-Identifier: BSD-3-Clause
/* Bandwidth against threads or ranks: the median of each set of repeats, with its range. */
#include <stdlib.h>
#include <sys/param.h>

#include "output/canvas.h"
#include "output/view.h"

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

/* Writes the points of the first run's @row. Returns the highest, and adds every run's @flags. */
static double write_points(struct canvas *canvas, const struct row *row, unsigned *flags)
{
	const struct comparison *c = canvas->comparison;
	const struct compared *line = c->lines;
	double most = NAN;

	while (line->rows[0] != row)
		line++;
	for (size_t i = 0; i < c->nr_runs; i++)
		*flags |= line->rows[i] ? line->rows[i]->flags : 0;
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
	struct row marked[MOST_REGIONS + 1]; /* with the flags of all the runs */
	double widest = 0, top = NAN, peak;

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
		marked[i] = *rows[i];
		top = fmax(top, write_points(canvas, rows[i], &marked[i].flags));
		rows[i] = i + 1 < count ? &marked[i] : rows[i];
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
	canvas->y_label = "DRAM GB/s";
	canvas->y_field = FIELD_DRAM_GB_PER_S;
	peak = nodes || first->total->pooled
		       ? NAN
		       : first->peak.bytes_per_s / 1e9 * first->total->nr_nodes;
	top = fmax(top, peak) > 0 ? fmax(top, peak) * 1.05 : 1;
	canvas_x_axis(canvas, widest * 1.04, 1);
	fprintf(canvas->stream,
		"set yrange [0:%g]\nset ytics %g\nset grid ytics back ls 100\nplot ", top,
		canvas_step(top / 7));
	for (size_t i = 0; i < count; i++) {
		char *label = i + 1 < count ? canvas_label(canvas, rows, count, i)
					    : canvas_marked(canvas, view_name(first, first->total),
							    &marked[i], CANVAS_NAME_WIDTH);
		const char *style = canvas_key(canvas, label, "lt %zu lw 1.3",
					       i + 1 < count ? i + 1 : CANVAS_COLOURS);

		fprintf(canvas->stream, "%s$runs index %zu with yerrorbars %s pt 7 ps 0.5",
			i ? ", \\\n\t" : "", i, style);
		if (distinct)
			fprintf(canvas->stream,
				", \\\n\t$runs index %zu smooth unique with lines %s", i, style);
	}
	if (!isnan(peak)) {
		fprintf(canvas->stream, ", \\\n\t%g " CANVAS_PEAK_STYLE, peak);
		canvas_key_peak(canvas);
	}
	fputc('\n', canvas->stream);
}
