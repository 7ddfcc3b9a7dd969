// SPDX-License-Identifier: BSD-3-Clause
/* Each node's bandwidth over time. */
#include <stdlib.h>

#include "output/canvas.h"
#include "output/gnuplot.h"
#include "profile/input.h"

#define HEIGHT 2.8

struct extent {
	double seconds, rate; /* the highest; @rate is NAN while there is none */
};

/*
 * Writes a node's traces as steps, with a gap between them and wherever a value is unknown. Returns
 * the next node's first. Nodes' clocks differ, so each node's time begins with its own first trace.
 */
static const struct trace *write_node(FILE *stream, const struct trace *first,
				      struct extent *extent)
{
	const struct trace *trace;

	for (trace = first; trace && trace->node == first->node; trace = trace->next) {
		double offset = trace->offset, start = 0;

		for (const struct point *p = trace->point; p < trace->point + trace->points; p++) {
			double scale = p->end > start ? 1e-9 / (p->end - start) : NAN;
			const double ends[] = { start, p->end };

			for (int i = 0; i < 2; i++)
				fprintf(stream, "%.10g %g %g %g\n", offset + ends[i],
					p->bytes[SLOT_DRAM_READ] * scale,
					p->bytes[SLOT_DRAM_WRITE] * scale,
					p->bytes[SLOT_DRAM] * scale);
			extent->rate = fmax(extent->rate, p->bytes[SLOT_DRAM] * scale);
			start = p->end;
		}
		extent->seconds = fmax(extent->seconds, offset + start);
		fprintf(stream, "%.10g NaN NaN NaN\n", offset + start);
	}
	fputs("\n\n", stream);
	return trace;
}

static void plot_one(struct canvas *canvas)
{
	const struct sheet_row *node = canvas->sheet->traces->node;
	char *label = canvas_with_causes(canvas, "in all", node);

	fputs("plot $nodes using 1:4 with lines lc 'black' lw 1.5 title ", canvas->stream);
	gnuplot_string(canvas->stream, label);
	free(label);
	if (node->sum[SLOT_DRAM_READ].counted && node->sum[SLOT_DRAM_WRITE].counted)
		fputs(", \\\n\t$nodes using 1:2 with lines lt 1 lw 1.1 title 'read', \\\n"
		      "\t$nodes using 1:3 with lines lt 2 lw 1.1 title 'written'",
		      canvas->stream);
}

/* Too many to tell apart: where they agree, the line is darker. */
static void plot_all(struct canvas *canvas, size_t nodes)
{
	char *name = text_new("each of %zu nodes", nodes);
	char *label = canvas_with_causes(canvas, name, canvas->sheet->total);

	fputs("plot $nodes using 1:4 with lines lc '#a00072b2' title ", canvas->stream);
	gnuplot_string(canvas->stream, label);
	free(label);
	free(name);
}

static void plot_each(struct canvas *canvas)
{
	const struct sheet_row *node = NULL;
	int count = 0;

	for (const struct trace *trace = canvas->sheet->traces; trace; trace = trace->next) {
		char *label;

		if (trace->node == node)
			continue;
		node = trace->node;
		fprintf(canvas->stream,
			"%s$nodes index %d using 1:4 with lines lt %d lw 1.3 title ",
			count ? ", \\\n\t" : "plot ", count, count + 1);
		label = canvas_label(canvas, node);
		gnuplot_string(canvas->stream, label);
		free(label);
		count++;
	}
}

void draw_timeline(struct canvas *canvas)
{
	const struct sheet *sheet = canvas->sheet;
	double peak = sheet->peak.bytes_per_s / 1e9, top;
	struct extent extent = { 0, NAN };
	FILE *stream = canvas->stream;
	size_t nodes = 0;

	fputs("$nodes << END\n# for each node: seconds, and GB/s read, written and in all\n",
	      stream);
	for (const struct trace *trace = sheet->traces; trace; nodes++)
		trace = write_node(stream, trace, &extent);
	fputs("END\n", stream);
	if (isnan(extent.rate)) {
		canvas->lacks = sheet->whole_run ? "no node's timeline has DRAM traffic"
						 : "only papi_amd_uncore run records a timeline";
		return;
	}
	if (nodes < sheet->nodes.count)
		canvas->lacks = "some nodes have no timeline";
	canvas->height = HEIGHT;

	top = fmax(extent.rate, peak);
	canvas->x_label = "Time (s)";
	canvas->y_label = "DRAM GB/s";
	canvas->y_field = FIELD_DRAM_GB_PER_S;
	fprintf(stream,
		"set xrange [0:%.10g]\nset yrange [0:%g]\n"
		"set grid ytics back ls 100\nset key above right horizontal\n",
		extent.seconds, top > 0 ? top * 1.05 : 1);
	if (nodes == 1)
		plot_one(canvas);
	else if (nodes <= CANVAS_COLOURS)
		plot_each(canvas);
	else
		plot_all(canvas, nodes);
	if (!isnan(peak))
		fprintf(stream, ", \\\n\t%g " CANVAS_PEAK_STYLE " title 'peak%s'", peak,
			canvas_peak_caveat(canvas));
	fputc('\n', stream);
}
