// SPDX-License-Identifier: BSD-3-Clause
#include "output/plots.h"

#include <stdlib.h>

#include "output/canvas.h"
#include "util/util.h"

const struct plot_info plots[NR_PLOTS] = {
	[PLOT_ROOFLINE] = { "roofline", "Roofline", draw_roofline, false },
	[PLOT_TIMELINE] = { "timeline", "Bandwidth over time", draw_timeline, false },
	[PLOT_REGIONS] = { "regions", "Bandwidth by region", draw_regions, false },
	[PLOT_FLAME] = { "flame", "Where the bytes go", draw_flame, false },
	[PLOT_SCALING] = { "scaling", "Bandwidth as the job grows", draw_scaling, true },
};

const char *plot_make(struct drawing *drawing, const struct comparison *comparison, enum plot plot)
{
	struct canvas canvas;

	canvas_open(&canvas, comparison);
	plots[plot].draw(&canvas);
	*drawing = canvas_close(&canvas);
	return canvas.lacks;
}

bool plot_write(const struct comparison *comparison, enum plot plot, const char *path)
{
	const char *lacks = plots[plot].of_several ? "it needs several runs"
						   : "it shows one run, so name only one";
	struct drawing drawing = { 0 };
	bool fine;

	if (plots[plot].of_several == (comparison->nr_runs > 1))
		lacks = plot_make(&drawing, comparison, plot);
	fine = drawing.commands && gnuplot_write(&drawing, path);
	if (lacks)
		pr_err("%s%s: %s", path, drawing.commands ? "" : " is not drawn", lacks);
	free(drawing.commands);
	return fine;
}
