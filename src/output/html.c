// SPDX-License-Identifier: BSD-3-Clause
#include "output/html.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "output/plots.h"
#include "output/view.h"
#include "util/util.h"

#define ROOM 100 /* characters of figures that a printed page has room for, beside the names */

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
	"<meta http-equiv=\"Content-Security-Policy\" "
	"content=\"default-src 'none'; style-src 'unsafe-inline'\"/>\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
	"<style>\n"
	"body { font: 14px/1.45 system-ui, sans-serif; color: #1a1a1a; background: white;\n"
	"  max-width: 108em; margin: 2em auto; padding: 0 2em; overflow-wrap: anywhere }\n"
	"h1 { font-size: 1.4em; margin: 0 0 0.4em }\n"
	"h2 { font-size: 1.15em; margin: 1.8em 0 0.4em }\n"
	"p, dl, footer { color: #444; margin: 0.2em 0; max-width: 70em }\n"
	"table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 1.2em 0;\n"
	"  border-top: 2px solid; border-bottom: 2px solid }\n"
	"th, td { padding: 0.15em 0.55em; text-align: right; vertical-align: bottom }\n"
	"td { white-space: pre }\n"
	"thead th { background: white; position: sticky; top: 0; overflow-wrap: normal }\n"
	"tbody { border-top: 1px solid }\n"
	"tbody tr:hover, dt:target + dd { background: #eaf3f9 }\n"
	"th:first-child, .left { text-align: left; white-space: normal }\n"
	"th:first-child { padding-left: 1.2em }\n"
	"tbody th { font-weight: normal; min-width: 9em; max-width: 44em }\n"
	"label { cursor: pointer }\n"
	"th label::before { content: '\\25be'; float: left; margin-left: -1em; color: #767676 }\n"
	".fold { position: fixed; top: 0; opacity: 0 }\n"
	"#minor:not(:checked) ~ table .minor, #minor:not(:checked) ~ table .leaf::before {\n"
	"  display: none }\n"
	".minor { color: #6b6b6b }\n"
	"dl { display: grid; grid-template-columns: 2em minmax(0, 1fr); row-gap: 0.25em }\n"
	"dd { margin: 0 }\n.whole { grid-column: 1 / 3 }\n"
	"main { display: grid; column-gap: 3em;\n"
	"  grid-template-columns: repeat(auto-fill, minmax(min(40em, 100%), 1fr)) }\n"
	"section, tr { break-inside: avoid }\n"
	"svg { width: 100%; max-width: 56em; height: auto }\n"
	"footer { margin-top: 2em; font-size: 0.9em }\n"
	"@media print { body { font-size: 8pt; margin: 0; padding: 0 } main { display: block }\n"
	"  thead th { position: static } svg { max-width: 6.5in } .fold { display: none } }\n";

/* Writes the user's @text between two pieces of markup. */
static void put(FILE *stream, const char *before, const char *text, const char *after)
{
	fputs(before, stream);
	for (; text && *text; text++) {
		size_t banned = text_banned(text);

		if (strchr("<>&\"", *text))
			fprintf(stream, "&#%d;", *text);
		else
			fputc(banned ? '?' : *text, stream);
		text += banned ? banned - 1 : 0;
	}
	fputs(after, stream);
}

static bool has_children(const struct table *table, size_t i)
{
	return i + 1 < table->nr_lines && table->lines[i + 1].depth > table->lines[i].depth;
}

/* Whether all that is inside line @i is minor. */
static bool is_leaf(const struct table *table, size_t i)
{
	for (size_t j = i + 1; j < table->nr_lines && table->lines[j].depth > table->lines[i].depth;
	     j++)
		if (!table->lines[j].minor)
			return false;
	return true;
}

/* A line's label checks a box ahead of the table, and that hides each line with the box's class. */
static void put_fold_rules(FILE *stream, const struct table *table)
{
	for_each_line(i, table)
		if (has_children(table, i))
			fprintf(stream,
				"#f%1$zu:checked ~ table .f%1$zu { display: none }\n"
				"#f%1$zu:checked ~ table [for=f%1$zu]::before { content: '\\25b8' }\n"
				"#f%1$zu:focus-visible ~ table [for=f%1$zu] { outline: auto }\n",
				i);
}

static void put_boxes(FILE *stream, const struct table *table)
{
	size_t nr_minor = 0;

	for_each_line(i, table) {
		nr_minor += table->lines[i].minor;
		if (has_children(table, i))
			fprintf(stream, "<input type=\"checkbox\" class=\"fold\" id=\"f%zu\"/>\n",
				i);
	}
	if (nr_minor)
		fprintf(stream,
			"<br/><input type=\"checkbox\" id=\"minor\"/> <label for=\"minor\">Show %zu more "
			"row%s, each under 1%% of the time and bytes</label>\n",
			nr_minor, plural(nr_minor));
}

static void put_cell(FILE *stream, const struct column *column, const char *text)
{
	if (!column->marks) {
		put(stream, column->left ? "<td class=\"left\">" : "<td>", text, "</td>");
		return;
	}
	fputs("<td style=\"text-align: left\">", stream);
	for (int length; text && (length = (int)strcspn(text, ","));
	     text += length + !!text[length])
		fprintf(stream, "<a href=\"#note%.*s\">%.*s</a>%s", length, text, length, text,
			text[length] ? "," : "");
	fputs("</td>", stream);
}

/* @around has the number of the latest line at each depth. */
static void put_name(FILE *stream, const struct table *table, size_t i, size_t *around)
{
	const struct line *line = &table->lines[i];

	around[line->depth] = i;
	fprintf(stream, "%s<tr class=\"%s", i && line->starts_part ? "</tbody>\n<tbody>\n" : "",
		line->minor ? "minor" : "");
	for (unsigned depth = 0; depth < line->depth; depth++)
		fprintf(stream, " f%zu", around[depth]);
	fprintf(stream, "\"><th scope=\"row\" style=\"padding-left: %.1fem\">",
		1.2 + 0.8 * MIN(line->depth, TABLE_DEEPEST));
	if (has_children(table, i))
		fprintf(stream, "<label for=\"f%zu\"%s>", i,
			is_leaf(table, i) ? " class=\"leaf\"" : "");
	if (line->depth > TABLE_DEEPEST)
		fprintf(stream, "%u ", line->depth);
	put(stream, "", line->name, has_children(table, i) ? "</label></th>" : "</th>");
}

static void put_panel(FILE *stream, struct table *table, const struct column *first,
		      const struct column *end)
{
	unsigned deepest = 0;
	size_t *around;

	for_each_line(i, table)
		deepest = MAX(deepest, table->lines[i].depth);
	around = arena_array(&table->arena, deepest + 1, sizeof(*around));
	put(stream, "<table>\n<thead><tr><th>", table->names_title, "</th>");
	for (const struct column *c = first; c != end; c = c->next) {
		put(stream, c->left ? "<th class=\"left\">" : "<th>", c->title, "<br/>");
		put(stream, "", c->unit, "</th>");
	}
	fputs("</tr></thead>\n<tbody>\n", stream);
	for_each_line(i, table) {
		put_name(stream, table, i, around);
		for (const struct column *c = first; c != end; c = c->next)
			put_cell(stream, c, c->cells[i].text);
		fputs("</tr>\n", stream);
	}
	fputs("</tbody>\n</table>\n", stream);
}

static void put_paragraphs(FILE *stream, const struct paragraph *p)
{
	fputs("<dl>\n", stream);
	for (const struct paragraph *before = NULL; p; before = p, p = p->next) {
		if (*p->mark >= '0' && *p->mark <= '9')
			fprintf(stream, "<dt id=\"note%1$s\">%1$s</dt>", p->mark);
		else if (*p->mark)
			put(stream, "<dt>", *p->mark == '-' ? "\u2013" : table_mark(p, before),
			    "</dt>");
		put(stream, *p->mark ? "<dd>" : "<dd class=\"whole\">", p->text, "</dd>\n");
	}
	fputs("</dl>\n", stream);
}

/* Returns false if a script was to be left, and could not be. */
static bool put_drawing(FILE *stream, const struct drawing *drawing, enum plot plot,
			const char *page)
{
	struct zen_error err = { .text = "gnuplot drew no SVG" };
	size_t size;
	char *svg = gnuplot_draw(drawing, PICTURE_SVG, &size, &err), *picture, *script;
	const char *start = svg ? strstr(svg, "<svg") : NULL; /* after XML's prologue */

	if (start)
		fputs(start, stream);
	free(svg);
	if (start)
		return true;

	picture = text_new("%s.%s.svg", page, plots[plot].name);
	script = gnuplot_leave(drawing, picture);
	free(picture);
	put(stream, "<p>Not drawn: ", err.text, ".</p>\n");
	if (!script)
		return false;
	pr_err("%s, so %s lacks its %s plot; %s has the script and data", err.text, page,
	       plots[plot].name, script);
	script = text_as_utf8(script);
	put(stream, "<p>The script and data are in ", script, ".</p>\n");
	free(script);
	return true;
}

static bool put_plots(FILE *stream, const struct comparison *comparison, const char *page)
{
	const char *missing[NR_PLOTS] = { 0 };
	bool fine = true;

	fputs("<main>\n", stream);
	for (enum plot plot = 0; plot < NR_PLOTS; plot++) {
		struct drawing drawing = { 0 };
		const char *lacks = NULL;

		if (plots[plot].of_several == (comparison->nr_runs > 1))
			lacks = plot_make(&drawing, comparison, plot);
		if (!drawing.commands) {
			missing[plot] = lacks;
			continue;
		}
		fprintf(stream, "<section><h2>%s</h2>\n", plots[plot].heading);
		fine &= put_drawing(stream, &drawing, plot, page);
		if (lacks)
			put(stream, "<p>Note: ", lacks, ".</p>\n");
		fputs("</section>\n", stream);
		free(drawing.commands);
	}
	fputs("</main>\n<footer>\n", stream);
	for (enum plot plot = 0; plot < NR_PLOTS; plot++) {
		if (missing[plot]) {
			put(stream, "<p>No ", plots[plot].name, " plot: ");
			put(stream, "", missing[plot], ".</p>\n");
		}
	}
	fputs("<p>" PROGRAM " " ZEN_VERSION ". A GB is 10<sup>9</sup> bytes.</p>\n</footer>\n",
	      stream);
	return fine;
}

bool html_write(const struct comparison *comparison, const char *path)
{
	const char *command = comparison->nr_runs == 1 ? comparison->runs[0]->command : NULL;
	const char *title = comparison->nr_runs == 1 ? "Memory traffic by region" : "Runs compared";
	FILE *stream = file_create(path);
	struct table table;
	bool fine;

	if (!stream)
		return false;
	table = view_of_report(comparison, true);
	fputs(head, stream);
	put_fold_rules(stream, &table);
	put(stream, "</style>\n<title>", command ? command : title, "</title>\n</head>\n<body>\n");
	put(stream, "<h1>", command ? command : title, "</h1>\n");
	put_paragraphs(stream, command ? table.heading->next : table.heading);
	put_boxes(stream, &table);
	for (const struct column *first = table.columns, *end; first; first = end) {
		end = table_panel_end(&table, first, ROOM);
		put_panel(stream, &table, first, end);
	}
	put_paragraphs(stream, table.footnotes);
	table_free(&table);
	fine = put_plots(stream, comparison, path);
	fputs("</body>\n</html>\n", stream);
	return file_close(stream, path) && fine;
}
