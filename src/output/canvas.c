// SPDX-License-Identifier: BSD-3-Clause
#include "output/canvas.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "output/view.h"
#include "util/util.h"

#define EM 0.125 /* 9 points */
#define LINE 0.19
#define EDGE 0.1
#define LEFT 0.85  /* for the y axis's numbers and label */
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

static const struct {
	const char *mark, *meaning;
	unsigned flags;
} kinds[] = {
	{ "~", "not counted exactly", 0 },	       /* no flag says so, but FIELD_EXACT */
	{ "\u2020", "estimated", ZEN_FLAG_ESTIMATED }, /* CANVAS_ESTIMATED */
	{ "*", "phases overlap", ZEN_FLAG_OVERLAP },
	{ "\u2021", "others' traffic too", ZEN_FLAG_OTHER_TRAFFIC },
	{ "\u00a7", "incomplete",
	  ZEN_FLAG_MISSING | ZEN_FLAG_CUT | ZEN_FLAG_OWNER_MISSED | ZEN_FLAG_MISMATCHED },
	{ "\u00b6", "see the table's warnings",
	  ZEN_FLAG_LOW_SHARE | ZEN_FLAG_NO_TURN | ZEN_FLAG_UNEVEN | ZEN_FLAG_FROZEN |
		  ZEN_FLAG_WRAPPED | ZEN_FLAG_DISPUTED },
};

void canvas_open(struct canvas *canvas, const struct comparison *comparison)
{
	*canvas = (struct canvas){ .comparison = comparison,
				   .profile = comparison->runs[0],
				   .left = LEFT,
				   .right = RIGHT,
				   .y_label = "" };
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
 * Namespaces go first, though not the class of a short method. Then the middle goes, since names
 * differ at their start (hosts) or at their end (levels, steps).
 */
static const char *fit(struct canvas *canvas, const char *name, double width)
{
	double room = width - canvas_width_of(CUT), used = 0;
	const char *head, *tail = name + strlen(name);

	if (canvas_width_of(name) <= width)
		return name;
	for (; (head = past_scope(name)) && (past_scope(head) || 2 * canvas_width_of(head) > room);
	     name = head)
		if (canvas_width_of(head) <= room)
			return canvas_text(canvas, CUT "%s", head);
	head = name;
	if (room < 2 * EM)
		return "";
	while (used + width_of_byte(*head) <= room / 2)
		used += width_of_byte(*head++);
	while (used + width_of_byte(tail[-1]) <= room)
		used += width_of_byte(*--tail);
	while ((*tail & 0xc0) == 0x80)
		tail++;
	return canvas_text(canvas, "%.*s" CUT "%s", (int)(head - name), name, tail);
}

unsigned canvas_marks(const struct profile *profile, const struct row *row)
{
	unsigned marks = field_value(profile, row, FIELD_EXACT) < VIEW_EXACT;

	for (size_t i = 0; i < ZEN_COUNT(kinds); i++)
		marks |= row->flags & kinds[i].flags ? 1u << i : 0;
	return marks;
}

const char *canvas_marked(struct canvas *canvas, const char *name, unsigned marks, double width)
{
	const char *ending = marks ? " " : "";

	for (size_t i = 0; i < ZEN_COUNT(kinds); i++)
		if (marks >> i & 1)
			ending = canvas_text(canvas, "%s%s", ending, kinds[i].mark);
	name = fit(canvas, name, width - canvas_width_of(ending));
	canvas->marks |= *name ? marks : 0;
	return *name ? canvas_text(canvas, "%s%s", name, ending) : "";
}

const char *canvas_label(struct canvas *canvas, const struct row *const *rows, size_t count,
			 size_t i, unsigned more)
{
	const char *own = view_name(&canvas->arena, canvas->profile, rows[i]), *name = own;

	for (size_t other = 0; other < count && rows[i]->parent; other++)
		if (other != i && strcmp(rows[other]->name, rows[i]->name) == 0)
			name = canvas_text(canvas, "%s/%s", rows[i]->parent->name, own);
	return canvas_marked(canvas, name, more | canvas_marks(canvas->profile, rows[i]),
			     CANVAS_NAME_WIDTH);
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

/* The least round number, such as 0.2 or 50, that is no less than @least. */
static double round_step(double least)
{
	double step = pow(10, floor(log10(least)));

	return step * (least <= step ? 1 : least <= 2 * step ? 2 : least <= 5 * step ? 5 : 10);
}

void canvas_x_axis(struct canvas *canvas, double most, double least_step)
{
	double step = round_step(most * TICK_ROOM / (CANVAS_WIDTH - canvas->left - canvas->right));

	fprintf(canvas->stream, "set xrange [0:%.10g]\nset xtics %g\n", most,
		fmax(step, least_step));
}

double canvas_y_axis(struct canvas *canvas, double most, double peak, double below)
{
	double top = fmax(most, peak) > 0 ? fmax(most, peak) * 1.05 : 1;

	fprintf(canvas->stream, "set yrange [%g:%g]\nset ytics 0, %g\nset grid ytics back ls 100\n",
		-below * top, top, round_step(top / 7));
	canvas->y_label = canvas_axis_label(canvas, "DRAM GB/s", FIELD_DRAM_GB_PER_S);
	canvas_peak(canvas, 'y', peak);
	return top;
}

const char *canvas_axis_label(struct canvas *canvas, const char *label, enum field field)
{
	if (field_is_unconfirmed(canvas->profile, field))
		return canvas_text(canvas, "%s; unconfirmed", label);
	return field_is_qualified(canvas->profile, field)
		       ? canvas_text(canvas, "%s; see the notes", label)
		       : label;
}

void canvas_plot(struct canvas *canvas, const char *format, ...)
{
	const char *clause;
	va_list args;

	va_start(args, format);
	clause = arena_vtext(&canvas->arena, format, args);
	va_end(args);
	canvas->plot =
		canvas->plot ? canvas_text(canvas, "%s, \\\n\t%s", canvas->plot, clause) : clause;
}

const char *canvas_key(struct canvas *canvas, const char *text, const char *style)
{
	canvas->keys[canvas->nr_keys].text = text;
	return canvas->keys[canvas->nr_keys++].style = style;
}

void canvas_peak(struct canvas *canvas, char axis, double gb_per_s)
{
	const char *text = canvas->profile->peak.flagged ? "peak (doubtful)" : "peak";

	if (isnan(gb_per_s))
		return;
	if (axis == 'x')
		fprintf(canvas->stream, "set arrow from %g, graph 0 rto 0, graph 1", gb_per_s);
	else
		fprintf(canvas->stream, "set arrow from graph 0, first %g rto graph 1, first 0",
			gb_per_s);
	fprintf(canvas->stream, " nohead front %s\n", canvas_key(canvas, text, CANVAS_PEAK_STYLE));
}

/* Text under the plot, whose lines are numbered from 0 downwards. The script defines line(N). */
static void write_below(FILE *stream, const char *text, double x, size_t line)
{
	fputs("set label ", stream);
	gnuplot_string(stream, text);
	fprintf(stream, " at screen %.4f, line(%zu)\n", x / CANVAS_WIDTH, line);
}

/* In as many columns as fit. Returns how many lines it took. */
static size_t write_key(const struct canvas *canvas)
{
	double width = SYMBOL, left;
	size_t across;

	for (size_t i = 0; i < canvas->nr_keys; i++)
		width = fmax(width, SYMBOL + canvas_width_of(canvas->keys[i].text) + EDGE);
	across = (size_t)fmin((CANVAS_WIDTH - 2 * EDGE) / width, (double)canvas->nr_keys);
	if (!across)
		return 0;
	left = fmin(canvas->left, CANVAS_WIDTH - EDGE - width * (double)across);
	for (size_t i = 0; i < canvas->nr_keys; i++) {
		const char *style = canvas->keys[i].style;
		double x = left + width * (double)(i % across);

		if (strstr(style, "pt "))
			fprintf(canvas->stream, "set label '' at screen %.4f, line(%zu) point %s\n",
				(x + SYMBOL / 2) / CANVAS_WIDTH, i / across, style);
		else
			fprintf(canvas->stream,
				"set arrow from screen %.4f, line(%zu) rto screen %.4f, 0 nohead %s\n",
				x / CANVAS_WIDTH, i / across, (SYMBOL - EM / 2) / CANVAS_WIDTH,
				style);
		write_below(canvas->stream, canvas->keys[i].text, x + SYMBOL, i / across);
	}
	return (canvas->nr_keys + across - 1) / across;
}

/* What the marks mean, and what else a reader of the plot alone must know. Returns the next line.
 */
static size_t write_caption(struct canvas *canvas, size_t line)
{
	const struct profile *profile = canvas->profile;
	const char *parts[ZEN_COUNT(kinds) + 3];
	bool modelled = false;
	size_t count = 0;
	double x = EDGE;

	for (size_t i = 0; i < ZEN_COUNT(kinds); i++)
		if (canvas->marks >> i & 1)
			parts[count++] =
				canvas_text(canvas, "%s %s.", kinds[i].mark, kinds[i].meaning);
	if (profile->view == VIEW_FLAT)
		parts[count++] = "Self figures.";
	if (profile->job_nodes)
		parts[count++] = canvas_text(canvas, "Only %u of the job's %u nodes.",
					     profile->total->nr_nodes, profile->job_nodes);
	for (size_t i = 0; i < canvas->comparison->nr_runs; i++)
		modelled |= canvas->comparison->runs[i]->modelled != NULL;
	if (modelled)
		parts[count++] = "Modelled, not measured.";
	for (size_t i = 0; i < count; x += canvas_width_of(parts[i++]) + EM) {
		if (x + canvas_width_of(parts[i]) > CANVAS_WIDTH - EDGE) {
			x = EDGE;
			line++;
		}
		write_below(canvas->stream, parts[i], x, line);
	}
	return line + (count > 0);
}

struct drawing canvas_close(struct canvas *canvas)
{
	double key = LINE * (double)write_caption(canvas, write_key(canvas)) + EDGE / 2;
	struct drawing drawing = { NULL, CANVAS_WIDTH, ABOVE + canvas->height + BELOW + key };
	char *body = or_die(fclose(canvas->stream) ? NULL : canvas->commands);
	const char *types = "";

	for (int i = 0; i < CANVAS_COLOURS; i++)
		types = canvas_text(canvas, "%sset linetype %d lc '%s'\n", types, i + 1,
				    colours[i]);
	if (canvas->height > 0)
		drawing.commands = text_new(
			"%sset border 3 lc '#404040'\n"
			"set tics nomirror out scale 0.6,0.3 textcolor 'black'\nset xtics offset 0,0.3\n"
			"set style line 100 lc '#dddddd' lw 0.6 dt solid\n"
			"set format xy '%%g'\nset clip two\nunset key\n"
			"set lmargin at screen %.4f\nset rmargin at screen %.4f\nset bmargin at screen %.4f\n"
			"set xlabel \"%s\" offset 0,0.6\n"
			"set label \"%s\" at screen 0.015, graph 0.5 center rotate by 90\n"
			"line(n) = (%g - %g * n) / %g\n%splot %s\n",
			types, canvas->left / CANVAS_WIDTH, 1 - canvas->right / CANVAS_WIDTH,
			(BELOW + key) / drawing.height, canvas->x_label, canvas->y_label,
			key - LINE / 2, LINE, drawing.height, body, canvas->plot);
	free(body);
	arena_free(&canvas->arena);
	return drawing;
}
