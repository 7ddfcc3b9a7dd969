// SPDX-License-Identifier: BSD-3-Clause
/* A flame graph: a box for each region, as wide as its DRAM bytes, on top of its parent's. */
#include <sys/param.h>

#include "output/canvas.h"
#include "output/view.h"

#define LEVEL_INCHES 0.22
#define MOST_LEVELS 36
#define THINNEST 0.01 /* inches */
#define PADDING 0.04
#define MARGIN 0.3

struct flame {
	struct canvas *canvas;
	double gb_per_inch;
	unsigned levels, nr_boxes;
};

static double gb_of(const struct row *row)
{
	double gb = (double)(row_count(row, EVENT_DRAM)->value / 1e9);

	return gb > 0 ? gb : 0;
}

static double gb_of_children(const struct row *row)
{
	double gb = 0;

	for (const struct row *child = row->first_child; child; child = child->sibling)
		gb += gb_of(child);
	return gb;
}

static void write_box(struct flame *flame, const struct row *row, double left, double width,
		      unsigned level)
{
	struct canvas *canvas = flame->canvas;
	unsigned tint = level ? flame->nr_boxes++ % (CANVAS_TINTS - 1) : CANVAS_TINTS - 1;
	const char *label = canvas_marked(canvas, view_name(&canvas->arena, canvas->profile, row),
					  canvas_marks(canvas->profile, row),
					  width / flame->gb_per_inch - 2 * PADDING);

	fprintf(canvas->stream,
		"set object rect from %g, %u to %g, %u fc '#%06x' fs solid border lc 'white' lw 0.7\n",
		left, level, left + width, level + 1, canvas_tints[tint]);
	if (*label) {
		fputs("set label ", canvas->stream);
		gnuplot_string(canvas->stream, label);
		fprintf(canvas->stream, " at %g, %u.5 front\n", left + PADDING * flame->gb_per_inch,
			level);
	}
	flame->levels = MAX(flame->levels, level + 1);
}

/* NOLINTNEXTLINE(misc-no-recursion): MOST_LEVELS bounds it */
static void write_tree(struct flame *flame, const struct row *row, double left, double width,
		       unsigned level)
{
	double scale = width / fmax(gb_of(row), gb_of_children(row));

	write_box(flame, row, left, width, level);
	if (gb_of_children(row) > 1.01 * gb_of(row))
		flame->canvas->lacks =
			"regions that add up to more than their parent are shrunk to fit";
	for (const struct row *child = row->first_child; child; child = child->sibling) {
		double part = gb_of(child) * scale;

		if (isnan(row_count(child, EVENT_DRAM)->value))
			flame->canvas->lacks = "regions whose DRAM bytes are unknown have no box";
		else if (part >= THINNEST * flame->gb_per_inch && level + 1 == MOST_LEVELS)
			flame->canvas->lacks = "the deepest regions have no room";
		else if (part >= THINNEST * flame->gb_per_inch)
			write_tree(flame, child, left, part, level + 1);
		left += part;
	}
}

void draw_flame(struct canvas *canvas)
{
	const struct row *total = canvas->profile->total;
	struct flame flame = { canvas, gb_of(total) / (CANVAS_WIDTH - 2 * MARGIN), 0, 0 };

	if (gb_of(total) == 0 || gb_of_children(total) == 0) {
		canvas->lacks = "it needs the DRAM bytes of the regions and of their total";
		return;
	}
	canvas->left = canvas->right = MARGIN;
	canvas->x_label = canvas_axis_label(canvas, "DRAM traffic (GB)", FIELD_DRAM_BYTES);
	canvas_x_axis(canvas, gb_of(total), 0);
	write_tree(&flame, total, 0, gb_of(total), 0);
	canvas->height = LEVEL_INCHES * flame.levels;
	fprintf(canvas->stream, "set border 1\nunset ytics\nset yrange [0:%u]\n", flame.levels);
	canvas_plot(canvas, "NaN");
}
