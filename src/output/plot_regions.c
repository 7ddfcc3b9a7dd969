// SPDX-License-Identifier: BSD-3-Clause
/* A bar for each region's bandwidth. */
#include "output/canvas.h"
#include "output/table.h"

#define MOST_BARS 24
#define BAR_INCHES 0.24
#define GAP_INCHES 0.25 /* beside the labels */

static bool is_counted(const struct canvas *canvas, const struct row *row)
{
	(void)canvas;
	return row_count(row, EVENT_DRAM)->counted;
}

/* In GB/s, of the nodes that @row's rate is of; or NAN. */
static double peak_of(const struct canvas *canvas, const struct row *row)
{
	if (isnan(canvas_value(canvas, row, FIELD_PERCENT_OF_PEAK)))
		return NAN;
	return canvas->profile->peak.bytes_per_s / 1e9 * row->nr_nodes;
}

static const char *figure_of(struct canvas *canvas, const struct row *row)
{
	double percent = canvas_value(canvas, row, FIELD_PERCENT_OF_PEAK);
	double rate = canvas_value(canvas, row, FIELD_DRAM_GB_PER_S);
	const char *figure = table_figure(&canvas->arena, rate, rate, 2);

	return isnan(percent) ? figure : canvas_text(canvas, "%s (%.0f%%)", figure, percent);
}

/* The names go on the left, and the @figures on the right. Returns the margin that they need. */
static double write_ticks(struct canvas *canvas, const struct row **rows, size_t count,
			  bool figures)
{
	const char *axis = figures ? "y2" : "y";
	FILE *stream = canvas->stream;
	double width = 0;

	fprintf(stream, "set %srange [%zu - 0.4:-0.6]\nset %stics scale 0 (", axis, count, axis);
	for (size_t i = 0; i < count; i++) {
		const char *label = figures ? figure_of(canvas, rows[i])
					    : canvas_label(canvas, rows, count, i, 0);

		gnuplot_tick(stream, label);
		fprintf(stream, " %zu%s", i, i + 1 < count ? ", \\\n\t" : ")\n");
		width = fmax(width, canvas_width_of(label));
	}
	return width + GAP_INCHES;
}

void draw_regions(struct canvas *canvas)
{
	const struct row *rows[MOST_BARS];
	size_t count = canvas_choose(canvas, is_counted, rows, MOST_BARS);
	double most = NAN, peak = NAN, least_peak = NAN;
	bool split = true, per_node = false;
	FILE *stream = canvas->stream;

	fputs("$bars << END\n# place, and GB/s read and in all\n", stream);
	for (size_t i = 0; i < count; i++) {
		double all = canvas_value(canvas, rows[i], FIELD_DRAM_GB_PER_S);
		double read = canvas_value(canvas, rows[i], FIELD_DRAM_READ_GB_PER_S);

		fprintf(stream, "%zu %g %g\n", i, read, all);
		most = fmax(most, all);
		peak = fmax(peak, peak_of(canvas, rows[i]));
		least_peak = fmin(least_peak, peak_of(canvas, rows[i]));
		split &= isnan(all) ||
			 !isnan(read + canvas_value(canvas, rows[i], FIELD_DRAM_WRITE_GB_PER_S));
		per_node |= row_count(rows[i], EVENT_DRAM)->per_node;
	}
	fputs("END\n", stream);
	if (isnan(most)) {
		canvas->lacks = "no region's DRAM bandwidth is known";
		return;
	}
	if (least_peak != peak)
		peak = NAN; /* the regions ran on different numbers of nodes */
	canvas->height = BAR_INCHES * ((double)count + 0.2);
	canvas->left = write_ticks(canvas, rows, count, false);
	canvas->right = write_ticks(canvas, rows, count, true);
	canvas->x_label = canvas_axis_label(
		canvas, per_node ? "DRAM bandwidth of a node (GB/s)" : "DRAM bandwidth (GB/s)",
		FIELD_DRAM_GB_PER_S);
	canvas_x_axis(canvas, most > 0 ? fmax(most, peak) * 1.02 : 1, 0);
	fputs("set grid xtics back ls 100\nset style fill solid noborder\n", stream);
	canvas_plot(canvas, "$bars using 3:1:(0):3:($1 - 0.33):($1 + 0.33) with boxxyerror lt 1");
	if (split) {
		canvas_plot(canvas,
			    "$bars using 3:1:2:3:($1 - 0.33):($1 + 0.33) with boxxyerror lt 2");
		canvas_key(canvas, "read", "lt 1 pt 5");
		canvas_key(canvas, "written", "lt 2 pt 5");
	}
	canvas_peak(canvas, 'x', peak);
}
