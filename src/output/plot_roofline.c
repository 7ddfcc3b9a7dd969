// SPDX-License-Identifier: BSD-3-Clause
/* Each region's flops a second against its flops a byte, under one node's peaks. */
#include <stdlib.h>

#include "base/text.h"
#include "output/canvas.h"
#include "output/gnuplot.h"

#define HEIGHT 3.6
#define MOST_MARKERS 12
#define WIDE_RANGE 1e6 /* too wide for a number at each power of ten */

/* gnuplot's filled circle, square, triangle, diamond and inverted triangle. */
static const int shapes[] = { 7, 5, 9, 13, 11 };

struct range {
	double least, most;
};

static double intensity(const struct sheet_row *row)
{
	return (double)row->field[FIELD_FLOPS_PER_BYTE];
}

/* Of an average node; or of the job, if its nodes are not known. */
static double gflops(const struct sheet_row *row)
{
	return intensity(row) * (double)row->field[FIELD_DRAM_GB_PER_S] / row->nodes;
}

static bool has_point(const struct sheet_row *row)
{
	return gflops(row) > 0;
}

static void include(struct range *range, double value)
{
	*range = (struct range){ fmin(range->least, value), fmax(range->most, value) };
}

/* Widens it well clear of what it holds, and so that it has two powers of ten for ticks. */
static void write_range(FILE *stream, const char *axis, struct range *range)
{
	range->least = pow(10, floor(log10(range->least / 1.5)));
	range->most = fmax(range->most * 3, range->least * 10);
	fprintf(stream, "set %srange [%g:%g]\n", axis, range->least, range->most);
}

static void write_point(struct canvas *canvas, const struct sheet_row *row, size_t place)
{
	char *label = canvas_label(canvas, row);
	FILE *stream = canvas->stream;

	fprintf(stream, "$points every ::%zu::%zu with points lt %zu pt %d ps 0.9 title ", place,
		place, place % CANVAS_COLOURS + 1, shapes[place % ZEN_COUNT(shapes)]);
	gnuplot_string(stream, label);
	free(label);
}

void draw_roofline(struct canvas *canvas)
{
	const struct sheet *sheet = canvas->sheet;
	double bandwidth = sheet->peak.bytes_per_s / 1e9, peak = sheet->peak.flops_per_s / 1e9;
	bool pooled = false, several = false, roof;
	const struct sheet_row *rows[MOST_MARKERS + 1];
	size_t count = canvas_choose(canvas, has_point, rows, MOST_MARKERS);
	struct range x = { NAN, NAN }, y = { NAN, NAN };
	FILE *stream = canvas->stream;

	if (count < sheet->regions.count && !canvas->lacks)
		canvas->lacks = "regions whose flops a byte is unknown or 0 have no point";
	if (!count && has_point(sheet->total))
		rows[count++] = sheet->total;
	if (!count) {
		canvas->lacks =
			"flops a byte is unknown or 0 throughout; the table's notes say why";
		return;
	}
	canvas->height = HEIGHT;

	fputs("$points << END\n# flops a byte, and Gflop/s\n", stream);
	for (size_t i = 0; i < count; i++) {
		fprintf(stream, "%g %g\n", intensity(rows[i]), gflops(rows[i]));
		include(&x, intensity(rows[i]));
		include(&y, gflops(rows[i]));
		pooled |= rows[i]->pooled;
		several |= rows[i]->nodes > 1;
	}
	roof = !isnan(peak) && !pooled;
	fputs("END\n", stream);
	if (roof) {
		include(&x, peak / bandwidth);
		include(&y, peak);
	} else {
		canvas->lacks = pooled ? "the roof needs --peak FILE and --ranks-per-node N"
				       : "the roof needs --peak FILE";
	}
	write_range(stream, "x", &x);
	write_range(stream, "y", &y);
	canvas->x_label = "Flops per DRAM byte";
	canvas->x_field = FIELD_FLOPS_PER_BYTE;
	canvas->y_label = several ? "Gflop/s of a node" : "Gflop/s";
	fputs("set logscale xy\nset grid xtics ytics back ls 100\nset key outside right top spacing 1.2\n",
	      stream);
	if (x.most > x.least * WIDE_RANGE)
		fputs("set xtics 100\n", stream);
	if (roof)
		fprintf(stream,
			"set label '%.*f Gflop/s%s' at graph 1, first %g right offset -0.5,0.7\n"
			"set label '%.*f GB/s' at %g, %g right offset -1,0.4\n"
			"$roof << END\n%g %g\n%g %g\n%g %g\nEND\n"
			"plot $roof with lines lc 'black' lw 1.5 notitle",
			peak < 100, peak, canvas_peak_caveat(canvas), peak, bandwidth < 100,
			bandwidth, peak / bandwidth / 2, peak / 2, x.least, x.least * bandwidth,
			peak / bandwidth, peak, x.most, peak);
	for (size_t i = 0; i < count; i++) {
		fputs(i || roof ? ", \\\n\t" : "plot ", stream);
		write_point(canvas, rows[i], i);
	}
	fputc('\n', stream);
}
