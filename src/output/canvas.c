// SPDX-License-Identifier: BSD-3-Clause
#include "output/canvas.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "output/view.h"
#include "util/util.h"

#define EM 0.125 /* 9 points */
#define LINE 0.19
#define EDGE 0.1
#define LEFT 0.8   /* for the y axis's numbers and label */
#define RIGHT 0.3  /* for half of the x axis's last number */
#define BELOW 0.55 /* for the x axis's numbers and label */
#define ABOVE 0.15 /* gnuplot's own top margin, which grows if the user adds a title */
#define SYMBOL 0.3 /* of a key */
#define TICK_ROOM 0.7
#define CUT "..."

/* Okabe and Ito's, and Paul Tol's light ones, which colour-blind readers can tell apart. */
static const char *const colours[CANVAS_COLOURS] = { "#0072b2", "#e69f00", "#009e73", "#d55e00",
						     "#cc79a7", "#56b4e9", "#000000" };
const unsigned canvas_tints[CANVAS_TINTS] = { 0x44bb99, 0xee8866, 0xeedd88, 0x99ddff,
					      0xffaabb, 0xbbcc33, 0x77aadd, 0xdddddd };

#define SHARED_OUT 0 /* no flag says so, but FIELD_EXACT */

static const struct {
	const char *mark, *meaning;
	unsigned flags;
} marks[] = {
	{ "~", "not counted exactly", SHARED_OUT },
	{ "*", "phases overlap", ZEN_FLAG_OVERLAP },
	{ "\u2020", "estimated", ZEN_FLAG_ESTIMATED | ZEN_FLAG_LOW_SHARE },
	{ "\u2021", "others' traffic too", ZEN_FLAG_OTHER_TRAFFIC },
	{ "\u00a7", "incomplete",
	  ZEN_FLAG_MISSING | ZEN_FLAG_CUT | ZEN_FLAG_OWNER_MISSED | ZEN_FLAG_MISMATCHED },
	{ "\u00b6", "see the table's warnings",
	  ZEN_FLAG_NO_TURN | ZEN_FLAG_UNEVEN | ZEN_FLAG_FROZEN | ZEN_FLAG_WRAPPED |
		  ZEN_FLAG_DISPUTED },
};

void canvas_open(struct canvas *canvas, const struct comparison *comparison)
{
	/* Seconds rest on no event, and so have no caveat. */
	*canvas = (struct canvas){
		comparison,	comparison->runs[0],	  .left = LEFT,
		.right = RIGHT, .x_field = FIELD_SECONDS, .y_field = FIELD_SECONDS
	};
	canvas->stream = or_die(open_memstream(&canvas->commands, &canvas->size));
}

double canvas_value(const struct canvas *canvas, const struct row *row, enum field field)
{
	return (double)field_value(canvas->profile, row, field);
}

/* By DejaVu Sans, the widest of the fonts that stand in for Helvetica. */
static double width_of_byte(char c)
{
	if (c & 0x80)
		return (c & 0xc0) == 0x80 ? 0 : (c & 0xe0) == 0xc0 ? 0.8 * EM : 1.1 * EM;
	if (strchr("fijlrtIJ .,:;!|'()[]/\\-", c))
		return (strchr("frt()[]!", c) ? 0.42 : 0.36) * EM;
	if (strchr("mwMW@%", c))
		return EM;
	if (strchr("<>=+~^#&", c))
		return 0.84 * EM;
	return (c >= 'A' && c <= 'Z' ? 0.76 : 0.64) * EM;
}

double canvas_width_of(const char *text)
{
	double width = 0;

	for (; *text; text++)
		width += width_of_byte(*text);
	return width;
}

/* Returns what follows @name's first namespace or class, if it begins with one; or NULL. */
static const char *past_scope(const char *name)
{
	const char *end = name + strcspn(name, ":<(/ ");

	return strncmp(end, "::", 2) == 0 && end[2] ? end + 2 : NULL;
}

/*
 * Namespaces go first, and then the middle, since names differ at their start (hosts) or at their
 * end (levels, steps).
 */
static char *fit(const char *name, double width)
{
	double room = width - canvas_width_of(CUT), used = 0;
	const char *head, *tail = name + strlen(name);

	if (canvas_width_of(name) <= width)
		return text_new("%s", name);
	for (head = name; (head = past_scope(head));)
		if (canvas_width_of(head) <= room)
			return text_new(CUT "%s", head);
	head = name;
	if (room < 2 * EM)
		return text_new("%s", "");
	while (used + width_of_byte(*head) <= room / 2)
		used += width_of_byte(*head++);
	while (used + width_of_byte(tail[-1]) <= room)
		used += width_of_byte(*--tail);
	while ((*tail & 0xc0) == 0x80)
		tail++;
	return text_new("%.*s" CUT "%s", (int)(head - name), name, tail);
}

static bool has_mark(const struct canvas *canvas, const struct row *row, size_t mark)
{
	if (marks[mark].flags != SHARED_OUT)
		return row->flags & marks[mark].flags;
	return canvas_value(canvas, row, FIELD_EXACT) < VIEW_EXACT;
}

bool canvas_is_exact(const struct canvas *canvas, const struct row *row)
{
	for (size_t i = 0; i < ZEN_COUNT(marks); i++)
		if (has_mark(canvas, row, i))
			return false;
	return true;
}

char *canvas_marked(struct canvas *canvas, const char *name, const struct row *row, double width)
{
	char ending[32] = "", *fitted, *label;
	unsigned used = 0;

	for (size_t i = 0; i < ZEN_COUNT(marks); i++) {
		if (has_mark(canvas, row, i)) {
			zen_append(ending, sizeof(ending), "%s%s", used ? "" : " ", marks[i].mark);
			used |= 1u << i;
		}
	}
	fitted = fit(name, width - canvas_width_of(ending));
	canvas->marks |= *fitted ? used : 0;
	label = text_new("%s%s", fitted, *fitted ? ending : "");
	free(fitted);
	return label;
}

char *canvas_label(struct canvas *canvas, const struct row *const *rows, size_t count, size_t i)
{
	const char *name = view_name(canvas->profile, rows[i]);
	char *path, *label;
	bool shared = false;

	for (size_t other = 0; other < count; other++)
		shared |= other != i && strcmp(rows[other]->name, name) == 0;
	path = shared && rows[i]->parent ? text_new("%s/%s", rows[i]->parent->name, name)
					 : text_new("%s", name);
	label = canvas_marked(canvas, path, rows[i], CANVAS_NAME_WIDTH);
	free(path);
	return label;
}

static double own_ns(const struct row *row)
{
	return isnan(row->self_ns) ? row->ns : row->self_ns;
}

size_t canvas_choose(struct canvas *canvas,
		     bool (*can_draw)(const struct canvas *canvas, const struct row *row),
		     const struct row **chosen, size_t most)
{
	size_t count = 0;

	for_each_row(row, &canvas->profile->regions) {
		size_t shortest = 0;

		if (!can_draw(canvas, row) || view_is_minor(canvas->profile, row))
			continue;
		if (count == most) {
			canvas->lacks = "only the regions that took longest have room";
			for (size_t i = 1; i < count; i++)
				if (own_ns(chosen[i]) <= own_ns(chosen[shortest]))
					shortest = i;
			if (own_ns(row) <= own_ns(chosen[shortest]))
				continue;
			for (count--; shortest < count; shortest++)
				chosen[shortest] = chosen[shortest + 1];
		}
		chosen[count++] = row;
	}
	return count;
}

double canvas_step(double least)
{
	double step = pow(10, floor(log10(least)));

	return step * (least <= step ? 1 : least <= 2 * step ? 2 : least <= 5 * step ? 5 : 10);
}

void canvas_x_axis(struct canvas *canvas, double most, double least_step)
{
	double step = canvas_step(most * TICK_ROOM / (CANVAS_WIDTH - canvas->left - canvas->right));

	fprintf(canvas->stream, "set xrange [0:%.10g]\nset xtics %g\n", most,
		fmax(step, least_step));
}

const char *canvas_key(struct canvas *canvas, char *text, const char *format, ...)
{
	char *style = canvas->keys[canvas->nr_keys].style;
	va_list args;

	va_start(args, format);
	vsnprintf(style, sizeof(canvas->keys->style), format, args);
	va_end(args);
	canvas->keys[canvas->nr_keys++].text = text;
	return style;
}

void canvas_key_peak(struct canvas *canvas)
{
	canvas_key(canvas, text_new("peak%s", canvas->profile->peak.doubtful ? " (doubtful)" : ""),
		   CANVAS_PEAK_STYLE);
}

/* Text under the plot, whose lines are numbered from 0 downwards. The script has "line(N)". */
static void write_below(FILE *stream, const char *text, double x, size_t line)
{
	fputs("set label ", stream);
	gnuplot_string(stream, text);
	fprintf(stream, " at screen %.4f, line(%zu)\n", x / CANVAS_WIDTH, line);
}

/* In as many columns as fit. Returns how many lines it took. */
static size_t write_key(FILE *stream, const struct canvas *canvas)
{
	double width = 0, left;
	size_t across;

	for (size_t i = 0; i < canvas->nr_keys; i++)
		width = fmax(width, SYMBOL + canvas_width_of(canvas->keys[i].text) + EDGE);
	if (!canvas->nr_keys)
		return 0;
	across = MIN(MAX((size_t)((CANVAS_WIDTH - 2 * EDGE) / width), 1), canvas->nr_keys);
	left = fmin(canvas->left, CANVAS_WIDTH - EDGE - width * (double)across);
	for (size_t i = 0; i < canvas->nr_keys; i++) {
		const char *style = canvas->keys[i].style;
		double x = left + width * (double)(i % across);

		if (strncmp(style, "point", 5) == 0)
			fprintf(stream, "set label '' at screen %.4f, line(%zu) %s\n",
				(x + SYMBOL / 2) / CANVAS_WIDTH, i / across, style);
		else
			fprintf(stream,
				"set arrow from screen %.4f, line(%zu) rto screen %.4f, 0 nohead %s\n",
				x / CANVAS_WIDTH, i / across, (SYMBOL - EM / 2) / CANVAS_WIDTH,
				style);
		write_below(stream, canvas->keys[i].text, x + SYMBOL, i / across);
	}
	return (canvas->nr_keys + across - 1) / across;
}

/* What the marks mean, and what else a reader of the plot alone must know. Returns the next line.
 */
static size_t write_remarks(FILE *stream, const struct canvas *canvas, size_t line)
{
	const struct profile *profile = canvas->profile;
	char *remarks[ZEN_COUNT(marks) + 3];
	bool modelled = false;
	size_t count = 0;
	double x = EDGE;

	for (size_t i = 0; i < ZEN_COUNT(marks); i++)
		if (canvas->marks >> i & 1)
			remarks[count++] = text_new("%s %s", marks[i].mark, marks[i].meaning);
	if (profile->view == VIEW_FLAT)
		remarks[count++] = text_new("Self figures.");
	if (profile->job_nodes)
		remarks[count++] = text_new("Only %u of the job's %u nodes.",
					    profile->total->nr_nodes, profile->job_nodes);
	for (size_t i = 0; i < canvas->comparison->nr_runs; i++)
		modelled |= canvas->comparison->runs[i]->modelled != NULL;
	if (modelled)
		remarks[count++] = text_new("Modelled, not measured.");
	for (size_t i = 0; i < count; i++) {
		if (x + canvas_width_of(remarks[i]) > CANVAS_WIDTH - EDGE) {
			x = EDGE;
			line++;
		}
		write_below(stream, remarks[i], x, line);
		x += canvas_width_of(remarks[i]) + EM;
		free(remarks[i]);
	}
	return line + (count > 0);
}

static const char *caveat(const struct canvas *canvas, enum field field)
{
	if (field_is_unconfirmed(canvas->profile, field))
		return "; unconfirmed";
	return field_is_qualified(canvas->profile, field) ? "; see the notes" : "";
}

struct drawing canvas_close(struct canvas *canvas)
{
	struct drawing drawing = { .width = CANVAS_WIDTH };
	char *body = or_die(fclose(canvas->stream) ? NULL : canvas->commands), *key = NULL;
	FILE *stream = or_die(open_memstream(&key, &canvas->size));
	double key_height;

	for (int i = 0; i < CANVAS_COLOURS; i++)
		fprintf(stream, "set linetype %d lc '%s'\n", i + 1, colours[i]);
	key_height = LINE * (double)write_remarks(stream, canvas, write_key(stream, canvas));
	key = or_die(fclose(stream) ? NULL : key);
	drawing.height = ABOVE + canvas->height + BELOW + key_height + EDGE / 2;
	if (canvas->height > 0)
		drawing.commands = text_new(
			"set border 3 lc '#404040'\n"
			"set tics nomirror out scale 0.6,0.3 textcolor 'black'\n"
			"set style line 100 lc '#dddddd' lw 0.6 dt solid\n"
			"set format xy '%%g'\nset clip two\nunset key\n"
			"set lmargin at screen %.4f\nset rmargin at screen %.4f\nset bmargin at screen %.4f\n"
			"set xtics offset 0,0.3\nset xlabel \"%s%s\" offset 0,0.6\nset ylabel \"%s%s\"\n"
			"line(n) = (%g - %g * n) / %g\n%s%s",
			canvas->left / CANVAS_WIDTH, 1 - canvas->right / CANVAS_WIDTH,
			(BELOW + key_height + EDGE / 2) / drawing.height, canvas->x_label,
			caveat(canvas, canvas->x_field), canvas->y_label ? canvas->y_label : "",
			caveat(canvas, canvas->y_field), key_height + (EDGE - LINE) / 2, LINE,
			drawing.height, key, body);
	for (size_t i = 0; i < canvas->nr_keys; i++)
		free(canvas->keys[i].text);
	free(key);
	free(body);
	return drawing;
}
