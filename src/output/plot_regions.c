// SPDX-License-Identifier: BSD-3-Clause
/* A bar for each region's bandwidth. */
#include <stdlib.h>

#include "output/canvas.h"
#include "output/gnuplot.h"
#include "output/grid.h"
#include "profile/input.h"

#define MOST_BARS 24
#define BAR_INCHES 0.26
#define MARGIN_INCHES 0.9

static bool is_counted(const struct sheet_row *row)
{
	return row->sum[SLOT_DRAM].counted;
}

/* In GB/s, of the nodes that @row's rate is of; or NAN. */
static double peak_of(const struct sheet *sheet, const struct sheet_row *row)
{
	return isnan(row->field[FIELD_PERCENT_OF_PEAK])
		       ? NAN
		       : sheet->peak.bytes_per_s / 1e9 * row->nodes;
}

static char *figure_of(const struct sheet_row *row)
{
	long double rate = row->field[FIELD_DRAM_GB_PER_S];
	long double percent = row->field[FIELD_PERCENT_OF_PEAK];
	char figure[GRID_TEXT];

	if (isnan(rate))
		return text_new("unknown");
	grid_figure(figure, rate);
	return isnan(percent) ? text_new("%s", figure) : text_new("%s (%.0Lf%%)", figure, percent);
}

/* The names go on the left, and the @figures on the right. */
static void write_ticks(struct canvas *canvas, const struct sheet_row **rows, size_t count,
			bool figures)
{
	const char *axis = figures ? "y2" : "y";
	FILE *stream = canvas->stream;

	fprintf(stream, "set %srange [%zu - 0.4:-0.6]\nset %stics scale 0 (", axis, count, axis);
	for (size_t i = 0; i < count; i++) {
		char *label = figures ? figure_of(rows[i]) : canvas_label(canvas, rows[i]);

		gnuplot_tick(stream, label);
		fprintf(stream, " %zu%s", i, i + 1 < count ? ", \\\n\t" : ")\n");
		free(label);
	}
}

void draw_regions(struct canvas *canvas)
{
	const struct sheet_row *rows[MOST_BARS];
	size_t count = canvas_choose(canvas, is_counted, rows, MOST_BARS);
	double most = NAN, peak = NAN, least_peak = NAN;
	bool split = true, per_node = false;
	FILE *stream = canvas->stream;

	fputs("$bars << END\n# place, and GB/s read and in all\n", stream);
	for (size_t i = 0; i < count; i++) {
		const long double *field = rows[i]->field;

		fprintf(stream, "%zu %Lg %Lg\n", i, field[FIELD_DRAM_READ_GB_PER_S],
			field[FIELD_DRAM_GB_PER_S]);
		most = fmax(most, (double)field[FIELD_DRAM_GB_PER_S]);
		peak = fmax(peak, peak_of(canvas->sheet, rows[i]));
		least_peak = fmin(least_peak, peak_of(canvas->sheet, rows[i]));
		split &= isnan(field[FIELD_DRAM_GB_PER_S]) ||
			 !isnan(field[FIELD_DRAM_READ_GB_PER_S] + field[FIELD_DRAM_WRITE_GB_PER_S]);
		per_node |= rows[i]->sum[SLOT_DRAM].per_node;
	}
	fputs("END\n", stream);
	if (isnan(most)) {
		canvas->lacks = "no region's DRAM bandwidth is known";
		return;
	}
	if (least_peak != peak)
		peak = NAN; /* the regions ran on different numbers of nodes */
	canvas->height = MARGIN_INCHES + BAR_INCHES * (double)count;

	if (!isnan(peak))
		fprintf(stream, "$peak << END\n%g -1\n%g %zu\nEND\n", peak, peak, count);
	write_ticks(canvas, rows, count, false);
	write_ticks(canvas, rows, count, true);
	canvas->x_label = per_node ? "DRAM bandwidth of a node (GB/s)" : "DRAM bandwidth (GB/s)";
	canvas->x_field = FIELD_DRAM_GB_PER_S;
	fprintf(stream,
		"set xrange [0:%g]\nset grid xtics back ls 100\n"
		"set key above right horizontal\nset style fill solid noborder\nplot ",
		most > 0 ? fmax(most, peak) * 1.02 : 1);
	if (split)
		fputs("$bars using 2:1:(0):2:($1 - 0.33):($1 + 0.33) with boxxyerror lt 1 title 'read', "
		      "\\\n\t$bars using 3:1:2:3:($1 - 0.33):($1 + 0.33) with boxxyerror lt 2 "
		      "title 'written'",
		      stream);
	else
		fputs("$bars using 3:1:(0):3:($1 - 0.33):($1 + 0.33) with boxxyerror lt 1 notitle",
		      stream);
	if (!isnan(peak))
		fprintf(stream, ", \\\n\t$peak with lines " CANVAS_PEAK_STYLE " title 'peak%s'",
			canvas_peak_caveat(canvas));
	fputc('\n', stream);
}
