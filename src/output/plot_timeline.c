// SPDX-License-Identifier: BSD-3-Clause
/* Each node's bandwidth over time, and under it the region that led on the first node. */
#include "output/canvas.h"
#include "util/util.h"

#define HEIGHT 2.3
#define BAND 0.1		 /* of the plot's height */
#define NAMED (CANVAS_TINTS - 1) /* the other regions share the last tint */

struct extent {
	double seconds, rate; /* the highest; @rate is NAN while there is none */
};

/* Whether the next interval is of the same node, with no gap before it. */
static bool is_continued(const struct row *row)
{
	return row->next && row->next->parent == row->parent &&
	       row->next->start_ns <= row->start_ns + row->ns + 1e3;
}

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
		if (!is_continued(row))
			fprintf(canvas->stream, "%.10g NaN NaN NaN\n", ends[1]);
		*extent =
			(struct extent){ fmax(extent->seconds, ends[1]), fmax(extent->rate, all) };
	}
	fputs("\n\n", canvas->stream);
	return row;
}

/* Whether @region led an interval of the first node. */
static bool has_led(const struct canvas *canvas, const struct row *region)
{
	const struct row *first = canvas->profile->intervals.first;

	for (const struct row *row = first; row && row->parent == first->parent; row = row->next)
		if (row->leader == region)
			return true;
	return false;
}

/* A box for each stretch that one region led, and a key to their colours. */
static void write_leaders(struct canvas *canvas, const struct row *const *named, size_t count)
{
	const struct row *first = canvas->profile->intervals.first;
	bool others = false;

	fputs("$leaders << END\n# from and to, in seconds, and the colour\n", canvas->stream);
	for (const struct row *row = first; row && row->parent == first->parent; row = row->next) {
		double start = row->start_ns;
		size_t place = 0;

		while (place < count && named[place] != row->leader)
			place++;
		while (is_continued(row) && row->next->leader == row->leader)
			row = row->next;
		if (row->leader)
			fprintf(canvas->stream, "%.10g %.10g %u\n", start / 1e9,
				(row->start_ns + row->ns) / 1e9,
				canvas_tints[place < count ? place : NAMED]);
		others |= row->leader && place == count;
	}
	fputs("END\n", canvas->stream);
	for (size_t i = 0; i < count + others; i++)
		canvas_key(canvas,
			   i < count ? canvas_label(canvas, named, count, i, 0) : "other regions",
			   canvas_text(canvas, "pt 5 ps 1.3 lc '#%06x'",
				       canvas_tints[i < count ? i : NAMED]));
}

static void plot_line(struct canvas *canvas, const char *data, const char *label, const char *style)
{
	canvas_plot(canvas, "$nodes %s with lines %s", data, canvas_key(canvas, label, style));
}

/* Nodes that are too many to tell apart share a colour, which is darker where they agree. */
static void plot_nodes(struct canvas *canvas, const struct row **nodes, size_t count)
{
	const char *name = count == 1 ? "in all" : canvas_text(canvas, "each of %zu nodes", count);
	unsigned marks =
		canvas_marks(canvas->profile, count == 1 ? nodes[0] : canvas->profile->total);

	if (count == 1 || count > CANVAS_COLOURS)
		plot_line(canvas, "using 1:4",
			  canvas_marked(canvas, name, marks, CANVAS_NAME_WIDTH),
			  count == 1 ? "lc 'black' lw 1.5" : "lc '#a00072b2'");
	for (size_t i = 0; count > 1 && count <= CANVAS_COLOURS && i < count; i++)
		plot_line(canvas, canvas_text(canvas, "index %zu using 1:4", i),
			  canvas_label(canvas, nodes, count, i, 0),
			  canvas_text(canvas, "lt %zu lw 1.3", i + 1));
	if (count == 1 && row_count(nodes[0], EVENT_DRAM_READ)->counted &&
	    row_count(nodes[0], EVENT_DRAM_WRITE)->counted) {
		plot_line(canvas, "using 1:2", "read", "lt 1 lw 1.1");
		plot_line(canvas, "using 1:3", "written", "lt 2 lw 1.1");
	}
}

void draw_timeline(struct canvas *canvas)
{
	const struct profile *profile = canvas->profile;
	const struct row *nodes[CANVAS_COLOURS], *named[NAMED];
	size_t nr_named = canvas_choose(canvas, has_led, named, NAMED), nr_nodes = 0;
	struct extent extent = { 0, NAN };
	double top;

	fputs("$nodes << END\n# for each node: seconds, and GB/s read, written and in all\n",
	      canvas->stream);
	for (const struct row *row = profile->intervals.first; row; nr_nodes++) {
		nodes[nr_nodes % CANVAS_COLOURS] = row->parent;
		row = write_node(canvas, row, &extent);
	}
	fputs("END\n", canvas->stream);
	if (!nr_nodes || isnan(extent.rate)) {
		canvas->lacks = profile->whole_run ? "no node's timeline has DRAM traffic"
						   : "only " PROGRAM " run records a timeline";
		return;
	}
	canvas->lacks = nr_nodes < profile->nodes.count ? "some nodes have no timeline" : NULL;
	canvas->height = HEIGHT;
	canvas->x_label = "Time (s)";
	canvas_x_axis(canvas, extent.seconds, 0);
	plot_nodes(canvas, nodes, nr_nodes);
	top = canvas_y_axis(canvas, extent.rate, profile->peak.bytes_per_s / 1e9,
			    nr_named ? BAND : 0);
	if (!nr_named)
		return;
	write_leaders(canvas, named, nr_named);
	canvas->x_label = nr_nodes == 1 ? "Time (s), and the leading region"
					: "Time (s), and the first node's leading region";
	canvas_plot(
		canvas,
		"$leaders using 1:(0):1:2:(%g):(%g):3 with boxxyerror fill solid noborder lc rgb variable",
		-BAND * top, -BAND * top / 5);
}
