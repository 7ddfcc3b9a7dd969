// SPDX-License-Identifier: BSD-3-Clause
/* Each region's flops a second against its flops a byte, under one node's peaks. */
#include "base/text.h"
#include "output/canvas.h"
#include "output/view.h"

#define HEIGHT 3.0
#define MOST_MARKERS 12
#define MOST_NUMBERS 8 /* on an axis */

/* gnuplot's filled circle, square, triangle, diamond and inverted triangle. One less is hollow. */
static const int shapes[] = { 7, 5, 9, 13, 11 };

struct range {
	double least, most;
};

static double intensity(const struct canvas *canvas, const struct row *row)
{
	return canvas_value(canvas, row, FIELD_FLOPS_PER_BYTE);
}

/* Of an average node; or of the job, if its nodes are not known. */
static double gflops(const struct canvas *canvas, const struct row *row)
{
	return intensity(canvas, row) * canvas_value(canvas, row, FIELD_DRAM_GB_PER_S) /
	       row->nr_nodes;
}

static bool has_point(const struct canvas *canvas, const struct row *row)
{
	return gflops(canvas, row) > 0;
}

static void include(struct range *range, double value)
{
	*range = (struct range){ fmin(range->least, value), fmax(range->most, value) };
}

/* Widens it well clear of what it holds, and so that it has two powers of ten for ticks. */
static void write_range(FILE *stream, const char *axis, struct range *range)
{
	double decades;

	range->least = pow(10, floor(log10(range->least / 1.5)));
	range->most = fmax(range->most * 3, range->least * 10);
	decades = log10(range->most / range->least);
	fprintf(stream, "set %srange [%g:%g]\nset %stics %g\n", axis, range->least, range->most,
		axis, pow(10, ceil(decades / MOST_NUMBERS)));
}

static void write_roof(struct canvas *canvas, const struct range *x)
{
	const struct peak *peak = &canvas->profile->peak;
	double bandwidth = peak->bytes_per_s / 1e9, flops = peak->flops_per_s / 1e9;
	double lower = peak->multiply_add_flops_per_s / 1e9;

	fprintf(canvas->stream, "$roof << END\n%g %g\n%g %g\n%g %g\nEND\n", x->least,
		x->least * bandwidth, flops / bandwidth, flops, x->most, flops);
	if (lower < 0.95 * flops)
		fprintf(canvas->stream, "set arrow from %g, %g to %g, %g nohead %s\n",
			lower / bandwidth, lower, x->most, lower,
			canvas_key(canvas, "multiply-adds alone", CANVAS_PEAK_STYLE));
	fprintf(canvas->stream,
		"set label '%.*f Gflop/s%s' at graph 1, first %g right offset -0.5,0.7\n"
		"set label '%.*f GB/s' at %g, %g right offset -1,0.5\n",
		flops < 100, flops, peak->flagged ? " (doubtful)" : "", flops, bandwidth < 100,
		bandwidth, flops / bandwidth / 2, flops / 2);
	canvas_plot(canvas, "$roof with lines lc 'black' lw 1.5");
}

static void plot_point(struct canvas *canvas, const struct row **rows, size_t count, size_t i)
{
	bool hollow = canvas_marks(canvas->profile, rows[i]) & ~CANVAS_ESTIMATED;
	int shape = shapes[i % ZEN_COUNT(shapes)] - hollow;
	const char *style =
		canvas_text(canvas, "lt %zu pt %d ps 1 lw 1.5", i % CANVAS_COLOURS + 1, shape);

	canvas_key(canvas, canvas_label(canvas, rows, count, i, 0), style);
	canvas_plot(canvas, "$points every ::%zu::%zu with points %s", i, i, style);
}

void draw_roofline(struct canvas *canvas)
{
	const struct profile *profile = canvas->profile;
	const struct row *rows[MOST_MARKERS];
	size_t count = canvas_choose(canvas, has_point, rows, MOST_MARKERS);
	struct range x = { NAN, NAN }, y = { NAN, NAN };
	bool pooled = false, several = false, roof;
	FILE *stream = canvas->stream;

	for_each_row(row, &profile->regions)
		if (!canvas->lacks && !has_point(canvas, row) && !view_is_minor(profile, row))
			canvas->lacks = "regions whose flops a byte is unknown or 0 have no point";
	if (!count && has_point(canvas, profile->total))
		rows[count++] = profile->total;
	if (!count) {
		canvas->lacks = "flops a byte is unknown or 0 throughout";
		return;
	}
	canvas->height = HEIGHT;

	fputs("$points << END\n# flops a byte, and Gflop/s\n", stream);
	for (size_t i = 0; i < count; i++) {
		fprintf(stream, "%g %g\n", intensity(canvas, rows[i]), gflops(canvas, rows[i]));
		include(&x, intensity(canvas, rows[i]));
		include(&y, gflops(canvas, rows[i]));
		pooled |= rows[i]->pooled;
		several |= rows[i]->nr_nodes > 1;
	}
	fputs("END\nset logscale xy\nset grid xtics ytics back ls 100\n", stream);
	roof = !isnan(profile->peak.flops_per_s) && !pooled;
	if (roof) {
		/* With room for the label of the slope. */
		include(&x, profile->peak.flops_per_s / profile->peak.bytes_per_s);
		include(&x, profile->peak.flops_per_s / profile->peak.bytes_per_s / 8);
		include(&y, profile->peak.flops_per_s / 1e9);
		include(&y, profile->peak.flops_per_s / 1e9 / 2);
	} else {
		canvas->lacks = pooled ? "the roof needs --peak FILE and --ranks-per-node N"
				       : "the roof needs --peak FILE";
	}
	write_range(stream, "x", &x);
	write_range(stream, "y", &y);
	canvas->x_label = canvas_axis_label(canvas, "Flops per DRAM byte", FIELD_FLOPS_PER_BYTE);
	canvas->y_label = several ? "Gflop/s of a node" : "Gflop/s";
	if (roof)
		write_roof(canvas, &x);
	for (size_t i = 0; i < count; i++)
		plot_point(canvas, rows, count, i);
}
