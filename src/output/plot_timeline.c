// SPDX-License-Identifier: BSD-3-Clause
/* Each node's bandwidth over time, and under it the region that led on the first node. */
#include <stdlib.h>

#include "output/canvas.h"
#include "util/util.h"

#define HEIGHT 2.3
#define BAND 0.1		 /* of the plot's height */
#define NAMED (CANVAS_TINTS - 1) /* the other regions share the last tint */

struct extent {
	double seconds, rate; /* the highest; @rate is NAN while there is none */
};

/*
 * Writes a node's intervals as steps, with a gap wherever a value is unknown. Returns the next
 * node's first. Nodes' clocks differ, so each node's time begins with its own first interval.
 */
static const struct row *write_node(struct canvas *canvas, const struct row *first,
				    struct extent *extent)
{
	const struct row *row;

	for (row = first; row && row->parent == first->parent; row = row->next) {
		const double ends[] = { row->start_ns / 1e9, (row->start_ns + row->ns) / 1e9 };
		double all = canvas_value(canvas, row, FIELD_DRAM_GB_PER_S);

		for (int i = 0; i < 2; i++)
			fprintf(canvas->stream, "%.10g %g %g %g\n", ends[i],
				canvas_value(canvas, row, FIELD_DRAM_READ_GB_PER_S),
				canvas_value(canvas, row, FIELD_DRAM_WRITE_GB_PER_S), all);
		if (row->next && row->next->start_ns / 1e9 > ends[1] + 1e-6)
			fprintf(canvas->stream, "%.10g NaN NaN NaN\n", ends[1]);
		*extent =
			(struct extent){ fmax(extent->seconds, ends[1]), fmax(extent->rate, all) };
	}
	fputs("\n\n", canvas->stream);
	return row;
}

static size_t place_of(const struct row *const *rows, size_t count, const struct row *row)
{
	size_t place = 0;

	while (place < count && rows[place] != row)
		place++;
	return place;
}

/* The time for which @leader led on the first node. */
static double time_led(const struct row *first, const struct row *leader)
{
	double ns = 0;

	for (const struct row *row = first; row && row->parent == first->parent; row = row->next)
		ns += row->leader == leader ? row->ns : 0;
	return ns;
}

/* Fills @named with the regions that led longest on @first's node. Returns how many. */
static size_t choose_leaders(const struct canvas *canvas, const struct row *first,
			     const struct row *named[NAMED])
{
	double led[NAMED];
	size_t count = 0;

	for_each_row(region, &canvas->profile->regions) {
		double ns = time_led(first, region);
		size_t place = count;

		for (size_t i = 0; count == NAMED && i < count; i++)
			if (led[i] < (place < count ? led[place] : ns))
				place = i;
		if (ns > 0 && place < NAMED) {
			named[place] = region;
			led[place] = ns;
			count += place == count;
		}
	}
	return count;
}

/* Returns false if no region led. */
static bool write_band(struct canvas *canvas, const struct row *first)
{
	const struct row *named[NAMED];
	size_t count = choose_leaders(canvas, first, named);
	bool others = false;

	if (!count)
		return false;
	fputs("$leaders << END\n# from and to, in seconds, and the colour\n", canvas->stream);
	for (const struct row *row = first; row && row->parent == first->parent; row = row->next) {
		size_t place = place_of(named, count, row->leader);
		double start = row->start_ns;

		while (row->next && row->next->parent == row->parent &&
		       row->next->leader == row->leader &&
		       row->next->start_ns <= row->start_ns + row->ns + 1e3)
			row = row->next;
		if (row->leader)
			fprintf(canvas->stream, "%.10g %.10g %u\n", start / 1e9,
				(row->start_ns + row->ns) / 1e9, canvas_tints[place]);
		others |= row->leader && place == count;
	}
	fputs("END\n", canvas->stream);
	for (size_t i = 0; i < count + others; i++)
		canvas_key(canvas,
			   i < count ? canvas_label(canvas, named, count, i)
				     : text_new("other regions"),
			   "point pt 5 ps 1.3 lc '#%06x'", canvas_tints[i]);
	return true;
}

static void plot_one(struct canvas *canvas, const struct row *node)
{
	fprintf(canvas->stream, "$nodes using 1:4 with lines %s",
		canvas_key(canvas, canvas_marked(canvas, "in all", node, CANVAS_NAME_WIDTH),
			   "lc 'black' lw 1.5"));
	if (!row_count(node, EVENT_DRAM_READ)->counted ||
	    !row_count(node, EVENT_DRAM_WRITE)->counted)
		return;
	fprintf(canvas->stream, ", \\\n\t$nodes using 1:2 with lines %s",
		canvas_key(canvas, text_new("read"), "lt 1 lw 1.1"));
	fprintf(canvas->stream, ", \\\n\t$nodes using 1:3 with lines %s",
		canvas_key(canvas, text_new("written"), "lt 2 lw 1.1"));
}

/* Too many to tell apart: where they agree, the line is darker. */
static void plot_all(struct canvas *canvas, size_t nr_nodes)
{
	char *name = text_new("each of %zu nodes", nr_nodes);
	char *label = canvas_marked(canvas, name, canvas->profile->total, CANVAS_NAME_WIDTH);

	fprintf(canvas->stream, "$nodes using 1:4 with lines %s",
		canvas_key(canvas, label, "lc '#a00072b2'"));
	free(name);
}

static void plot_each(struct canvas *canvas, const struct row **nodes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		fprintf(canvas->stream, "%s$nodes index %zu using 1:4 with lines %s",
			i ? ", \\\n\t" : "", i,
			canvas_key(canvas, canvas_label(canvas, nodes, count, i), "lt %zu lw 1.3",
				   i + 1));
}

void draw_timeline(struct canvas *canvas)
{
	const struct profile *profile = canvas->profile;
	const struct row *first = profile->intervals.first, *nodes[CANVAS_COLOURS];
	double peak = profile->peak.bytes_per_s / 1e9, top;
	struct extent extent = { 0, NAN };
	FILE *stream = canvas->stream;
	size_t nr_nodes = 0;
	bool band;

	fputs("$nodes << END\n# for each node: seconds, and GB/s read, written and in all\n",
	      stream);
	for (const struct row *row = first; row; nr_nodes++) {
		nodes[nr_nodes % CANVAS_COLOURS] = row->parent;
		row = write_node(canvas, row, &extent);
	}
	fputs("END\n", stream);
	if (!first || isnan(extent.rate)) {
		canvas->lacks = profile->whole_run ? "no node's timeline has DRAM traffic"
						   : "only " PROGRAM " run records a timeline";
		return;
	}
	if (nr_nodes < profile->nodes.count)
		canvas->lacks = "some nodes have no timeline";
	canvas->height = HEIGHT;
	band = write_band(canvas, first);
	canvas->x_label = !band		  ? "Time (s)"
			  : nr_nodes == 1 ? "Time (s), and the leading region"
					  : "Time (s), and the first node's leading region";
	canvas->y_label = "DRAM GB/s";
	canvas->y_field = FIELD_DRAM_GB_PER_S;

	top = fmax(extent.rate, peak) > 0 ? fmax(extent.rate, peak) * 1.05 : 1;
	canvas_x_axis(canvas, extent.seconds, 0);
	fprintf(stream, "set yrange [%g:%g]\nset ytics 0, %g\nset grid ytics back ls 100\nplot ",
		band ? -BAND * top : 0, top, canvas_step(top / 7));
	if (band)
		fprintf(stream,
			"$leaders using 1:(0):1:2:(%g):(%g):3 with boxxyerror fill solid noborder "
			"lc rgb variable, \\\n\t",
			-BAND * top, -BAND * top / 5);
	if (nr_nodes == 1)
		plot_one(canvas, first->parent);
	else if (nr_nodes <= CANVAS_COLOURS)
		plot_each(canvas, nodes, nr_nodes);
	else
		plot_all(canvas, nr_nodes);
	if (!isnan(peak)) {
		fprintf(stream, ", \\\n\t%g " CANVAS_PEAK_STYLE, peak);
		canvas_key_peak(canvas);
	}
	fputc('\n', stream);
}
