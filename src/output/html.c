// SPDX-License-Identifier: BSD-3-Clause
#include "output/html.h"

#include <stdlib.h>
#include <string.h>

#include "util/util.h"
#include "output/grid.h"
#include "profile/input.h"
#include "output/plots.h"

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
	"<meta http-equiv=\"Content-Security-Policy\" "
	"content=\"default-src 'none'; style-src 'unsafe-inline'\"/>\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
	"<style>\n"
	"body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; background: white;\n"
	"  max-width: 62em; margin: 2em auto; padding: 0 1em; overflow-wrap: break-word }\n"
	"h1 { font-size: 1.4em; margin-bottom: 0 }\n"
	"h2 { font-size: 1.1em; margin: 2em 0 0.5em; break-after: avoid }\n"
	"p, dl, footer { color: #444 }\n"
	".wide { overflow-x: auto }\n"
	"table { border-collapse: collapse; font-variant-numeric: tabular-nums;\n"
	"  border-top: 2px solid; border-bottom: 2px solid }\n"
	"th, td { padding: 0.2em 0.6em; text-align: right; white-space: nowrap }\n"
	"thead th { vertical-align: bottom }\n"
	"tbody { border-top: 1px solid }\n"
	"tbody tr:hover, dt:target + dd { background: #eaf3f9 }\n"
	"th:first-child, .marks { text-align: left }\n"
	"tbody th { font-weight: normal; white-space: normal; max-width: 24em }\n"
	".unknown { color: #767676 }\n"
	"dl { display: grid; grid-template-columns: 1.8em minmax(0, 1fr); row-gap: 0.3em;\n"
	"  font-size: 0.93em }\n"
	"dd { margin: 0 }\n"
	"svg { width: 100%; max-width: 52em; height: auto }\n"
	"footer { margin-top: 2em; font-size: 0.85em }\n"
	"</style>\n";

static const char *const headings[PLOTS] = {
	[PLOT_REGIONS] = "Bandwidth by region",
	[PLOT_TIMELINE] = "Bandwidth over time",
	[PLOT_ROOFLINE] = "Roofline",
};

/* Writes the user's @text between two pieces of markup. */
static void put(FILE *stream, const char *before, const char *text, const char *after)
{
	fputs(before, stream);
	for (; *text; text++) {
		if (strchr("<>&\"", *text))
			fprintf(stream, "&#%d;", *text);
		else
			fputc((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text, stream);
	}
	fputs(after, stream);
}

static void put_marks(FILE *stream, const struct grid *grid, const struct sheet_row *row)
{
	char marks[GRID_TEXT], *rest;

	grid_marks(marks, grid, row);
	fputs("<td class=\"marks\">", stream);
	for (char *mark = strtok_r(marks, ",", &rest); mark; mark = strtok_r(NULL, ",", &rest))
		fprintf(stream, "%s<a href=\"#note%s\">%s</a>", mark > marks ? ", " : "", mark,
			mark);
	fputs("</td>", stream);
}

static void put_table(FILE *stream, const struct grid *grid)
{
	const struct column *end = grid->column + grid->columns;
	bool marks = footnote_is_numbered(grid->footnotes);
	char text[GRID_TEXT];

	fprintf(stream, "<div class=\"wide\"><table>\n<thead><tr><th>%s</th>",
		grid->sheet->regions.count ? "region" : "");
	for (const struct column *c = grid->column; c < end; c++) {
		put(stream, "<th>", c->title, c->qualified ? "*<br/>" : "<br/>");
		put(stream, "", c->unit, "</th>");
	}
	fprintf(stream, "%s</tr></thead>\n<tbody>\n",
		marks ? "<th class=\"marks\">notes</th>" : "");
	for (const struct sheet_row *row = grid_first(grid); row; row = grid_after(grid, row)) {
		fprintf(stream, "<tr><th scope=\"row\" style=\"padding-left: %.1fem\">",
			0.6 + 1.2 * row->depth);
		put(stream, "", grid_name(grid, row), "</th>");
		for (const struct column *c = grid->column; c < end; c++) {
			grid_cell(text, c, row);
			put(stream, strcmp(text, GRID_UNKNOWN) ? "<td>" : "<td class=\"unknown\">",
			    text, "</td>");
		}
		if (marks)
			put_marks(stream, grid, row);
		fputs(grid_ends_part(grid, row) ? "</tr>\n</tbody>\n<tbody>\n" : "</tr>\n", stream);
	}
	fputs("</tbody>\n</table></div>\n", stream);
}

static void put_notes(FILE *stream, const struct grid *grid)
{
	fputs("<dl>\n", stream);
	for (const struct footnote *note = grid->footnotes; note; note = note->next) {
		if (footnote_is_numbered(note))
			fprintf(stream, "<dt id=\"note%s\">%s</dt>", note->mark, note->mark);
		else
			fprintf(stream, "<dt>%s</dt>", *note->mark ? note->mark : "&#8211;");
		put(stream, "<dd>", note->text, "</dd>\n");
	}
	fputs("</dl>\n", stream);
}

/* Returns false if a script was to be left, and could not be. */
static bool put_drawing(FILE *stream, const struct drawing *drawing, enum plot plot,
			const char *page)
{
	struct zen_error err = { .text = "gnuplot drew no SVG" };
	size_t size;
	char *svg = gnuplot_draw(drawing, PICTURE_SVG, &size, &err), *script;
	const char *start = svg ? strstr(svg, "<svg") : NULL; /* after XML's prologue */
	bool saved;

	if (start)
		fputs(start, stream);
	free(svg);
	if (start)
		return true;

	script = text_new("%s.%s.gp", page, plot_name(plot));
	saved = gnuplot_save(drawing, PICTURE_SVG, script);
	if (saved)
		pr_err("%s, so %s lacks its %s plot; %s has the script and data", err.text, page,
		       plot_name(plot), script);
	script = text_as_utf8(script);
	put(stream, "<p>Not drawn: ", err.text, ".");
	if (saved)
		put(stream, " The script and data are in ", script, ".");
	fputs("</p>\n", stream);
	free(script);
	return saved;
}

static bool put_plot(FILE *stream, const struct sheet *sheet, enum plot plot, const char *page)
{
	struct figure figure = plot_make(sheet, plot);
	bool drawn = figure.drawing.commands, fine;

	fprintf(stream, "<h2>%s</h2>\n", headings[plot]);
	fine = !drawn || put_drawing(stream, &figure.drawing, plot, page);
	if (figure.lacks)
		put(stream, drawn ? "<p>Note: " : "<p>Not drawn: ", figure.lacks, ".</p>\n");
	free(figure.drawing.commands);
	return fine;
}

bool html_write(const struct sheet *sheet, const char *path)
{
	const char *title = sheet->command ? sheet->command : "Memory traffic by region";
	FILE *stream = file_create(path);
	struct grid grid;
	bool fine = true;
	char *caption;

	if (!stream)
		return false;
	grid_open(&grid, sheet);
	caption = grid_caption(&grid);
	fputs(head, stream);
	put(stream, "<title>", title, "</title>\n</head>\n<body>\n");
	put(stream, "<h1>", title, "</h1>\n");
	put(stream, "<p>", caption, "</p>\n");
	put_table(stream, &grid);
	put_notes(stream, &grid);
	free(caption);
	grid_close(&grid);

	for (enum plot plot = 0; plot < PLOTS; plot++)
		fine &= put_plot(stream, sheet, plot, path);
	fputs("<footer>" PROGRAM " " ZEN_VERSION
	      ". A GB is 10<sup>9</sup> bytes. DRAM and L3 figures "
	      "are whole nodes', other programs' traffic included.</footer>\n</body>\n</html>\n",
	      stream);
	return file_close(stream, path) && fine;
}
