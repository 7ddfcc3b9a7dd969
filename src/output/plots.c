// SPDX-License-Identifier: BSD-3-Clause
#include "output/plots.h"

#include <stdlib.h>

#include "util/util.h"
#include "output/canvas.h"
#include "profile/input.h"

static const struct {
	const char *name;
	void (*draw)(struct canvas *canvas);
} plots[PLOTS] = {
	[PLOT_REGIONS] = { "regions", draw_regions },
	[PLOT_TIMELINE] = { "timeline", draw_timeline },
	[PLOT_ROOFLINE] = { "roofline", draw_roofline },
};

const char *plot_name(enum plot plot)
{
	return plots[plot].name;
}

struct figure plot_make(const struct sheet *sheet, enum plot plot)
{
	/* Seconds rest on no event. */
	struct canvas canvas = { sheet, .x_field = FIELD_SECONDS, .y_field = FIELD_SECONDS };
	char *body = NULL, *preamble = NULL;
	struct figure figure = { 0 };
	size_t size;

	canvas.stream = or_die(open_memstream(&body, &size));
	plots[plot].draw(&canvas);
	body = or_die(fclose(canvas.stream) ? NULL : body);
	if (canvas.height > 0) {
		preamble = canvas_preamble(&canvas);
		figure.drawing = (struct drawing){ text_new("%s%s", preamble, body), CANVAS_WIDTH,
						   canvas.height };
	}
	figure.lacks = canvas.lacks;
	free(preamble);
	free(body);
	return figure;
}
