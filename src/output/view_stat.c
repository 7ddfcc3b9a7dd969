// SPDX-License-Identifier: BSD-3-Clause
#include "output/view_stat.h"

#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "counting/cause.h"
#include "output/text.h"
#include "output/view.h"
#include "util/util.h"

#define NUMBER_WIDTH 8
#define SHORTEST_BAR 4
#define LONGEST_BAR 30

enum form {
	FORM_COUNT,  /* exact */
	FORM_VOLUME, /* in GB */
	FORM_RATE,
	FORM_RATIO, /* to the L3's accesses */
};

/* One way to show an event. */
struct metric {
	const char *label;
	int event;
	enum form form;
	const char *unit;
	bool of_bytes;
};

/* What holds for all the figures on a line. */
struct quality {
	bool known;
	double share; /* measured: the lowest */
	unsigned causes;
};

static void add_metric(struct table *t, const struct profile *profile, struct metric **end,
		       struct metric m, bool totals)
{
	const struct event *event = &profile->events[m.event];

	if (!event->counted || (!totals && m.form < FORM_RATE))
		return;
	if (event->unconfirmed ||
	    (m.form == FORM_RATIO && profile->events[EVENT_L3_ACCESSES].unconfirmed))
		m.label = table_text(t, "%s*", m.label);
	m.of_bytes = event->unit && strcmp(event->unit, "bytes") == 0;
	if (!m.unit)
		m.unit = !event->unit		? ""
			 : m.form == FORM_COUNT ? event->unit
			 : m.of_bytes		? "GB/s"
						: "M/s";
	*(*end)++ = m;
}

/* The last has no label. Only @totals have counts and volumes. */
static const struct metric *metrics_of(struct table *t, const struct profile *profile, bool usual,
				       bool totals)
{
	static const struct metric plain[] = {
		{ "DRAM read", EVENT_DRAM_READ, .form = FORM_RATE },
		{ "DRAM write", EVENT_DRAM_WRITE, .form = FORM_RATE },
		{ "DRAM total", EVENT_DRAM, .form = FORM_RATE },
		{ "DRAM moved", EVENT_DRAM, .form = FORM_VOLUME, "GB" },
		{ "L3 accesses", EVENT_L3_ACCESSES, .form = FORM_RATE },
		{ "L3 misses", EVENT_L3_MISSES, .form = FORM_RATE },
	}, ratio = { "L3 miss ratio", EVENT_L3_MISSES, .form = FORM_RATIO, "%" };
	struct metric *metrics =
		arena_array(&t->arena, 2 * (size_t)profile->nr_events, sizeof(*metrics));
	struct metric *end = metrics;

	for (size_t i = 0; usual && i < ZEN_COUNT(plain); i++)
		add_metric(t, profile, &end, plain[i], totals);
	for (int i = NR_QUANTITIES; !usual && i < profile->nr_events; i++) {
		const char *label = profile->events[i].label;

		add_metric(t, profile, &end, (struct metric){ label, i, .form = FORM_COUNT },
			   totals);
		add_metric(t, profile, &end, (struct metric){ label, i, .form = FORM_RATE },
			   totals);
	}
	if (profile->events[EVENT_L3_ACCESSES].counted)
		add_metric(t, profile, &end, ratio, totals);
	return metrics;
}

/* The cell's value is not finite if it is not known, or has no meaning. */
static struct cell cell_of(struct table *t, const struct metric *m, const struct row *row,
			   struct quality *quality)
{
	const struct count *count = row_count(row, m->event);
	const struct count *other =
		m->form == FORM_RATIO ? row_count(row, EVENT_L3_ACCESSES) : count;
	long double value = m->form == FORM_RATE ? count->rate : count->value;
	double share = fmin(count_share(count), count_share(other));

	if (m->form != FORM_COUNT)
		value /= m->form == FORM_RATIO ? other->value / 100 : m->of_bytes ? 1e9 : 1e6;
	if (count->counted && isnan(count->value + other->value))
		return (struct cell){ TABLE_UNKNOWN, PLAIN, NAN };
	if (!isfinite(value))
		return (struct cell){ "-", PLAIN, NAN };
	*quality = (struct quality){ true, quality->known ? fmin(quality->share, share) : share,
				     quality->causes | count->causes | other->causes };
	if (value > 0 && value < 0.005)
		return (struct cell){ "<0.01", PLAIN, value };
	return (struct cell){ table_text(t, "%.*Lf", m->form == FORM_COUNT ? 0 : 2, value), PLAIN,
			      value };
}

/* Those of @causes that are a reason to distrust a value, and do not follow from another. */
static unsigned warnings_in(unsigned causes)
{
	return causes & ZEN_WARNINGS & ~zen_causes_implied(causes);
}

/* Fills @shares, and adds the warnings. Returns whether there are any. */
static bool add_qualities(struct table *t, struct column *shares, const struct quality *qualities,
			  bool brief)
{
	struct column *warnings = table_add_column(t, "", "");
	bool any = false;

	warnings->left = true;
	for_each_line(i, t) {
		const struct quality *q = &qualities[i];
		unsigned flags = zen_causes_flags(warnings_in(q->causes));
		const char *names = flags ? "!" : NULL;
		char share[SHARE_TEXT] = "-";

		if (q->known)
			share_text(share, q->share);
		zen_for_each_flag(flag, brief ? 0 : flags)
			names = table_text(t, "%s %s", names, zen_flag_name(flag));
		shares->cells[i] = (struct cell){ table_text(t, "%s", share),
						  q->known && q->share < 0.99 ? YELLOW : PLAIN, 0 };
		warnings->cells[i] = (struct cell){ names, RED, 0 };
		any |= flags != 0;
	}
	return any;
}

/* The sockets, and then all. */
static const struct row *next_row(const struct profile *profile, const struct row *row)
{
	const struct row *socket = row ? row->next : profile->sockets.first;

	return socket || row == profile->total ? socket : profile->total;
}

/* A line for each metric: a column of units, one for each socket, and the rest. */
static bool lay_out_by_socket(struct table *t, const struct profile *profile,
			      const struct metric *metrics, bool brief)
{
	struct quality *qualities;
	struct column *column;

	for (const struct metric *m = metrics; m->label; m++)
		table_add_line(t, (struct line){ .name = m->label });
	qualities = arena_array(&t->arena, t->nr_lines, sizeof(*qualities));
	column = table_add_column(t, "", "");
	column->left = true;
	for_each_line(i, t)
		column->cells[i].text = metrics[i].unit;
	for (const struct row *row = NULL; (row = next_row(profile, row));) {
		column = table_add_column(t, "", row->kind == ROW_JOB ? "all" : row->name);
		column->least_width = NUMBER_WIDTH;
		for_each_line(i, t)
			column->cells[i] = cell_of(t, &metrics[i], row, &qualities[i]);
	}
	return add_qualities(t, table_add_column(t, "", "measured"), qualities, brief);
}

static void add_warnings(struct table *t, const struct profile *profile)
{
	for (int i = NR_QUANTITIES; i < profile->nr_events; i++) {
		char text[ZEN_CAUSE_TEXT];
		unsigned causes = 0;

		/* One socket's cause does not explain another's. */
		for (const struct row *row = NULL; (row = next_row(profile, row));)
			causes |= warnings_in(row_count(row, i)->causes);
		zen_for_each_cause(cause, causes) {
			zen_cause_describe(text, cause, profile->remedies);
			table_add_footnote(t, "!", "Warning", profile->events[i].label, text);
		}
	}
}

void stat_warn(const struct profile *total)
{
	struct table t = { 0 };

	add_warnings(&t, total);
	for (const struct paragraph *note = t.footnotes; note; note = note->next)
		pr_err("%s", note->text);
	table_free(&t);
}

/* From the start of counting to the end of @profile. */
static double seconds_of(const struct profile *profile)
{
	return (profile->total->start_ns + profile->total->ns) / 1e9;
}

void stat_print_totals(const struct stat_view *view, const struct profile *total)
{
	struct terminal out = terminal_behind(view->stream, view->fd);
	struct table t = { 0 };

	table_add_paragraph(
		&t, &t.heading, "",
		table_text(&t, "Every program's traffic, over %.3f s:", seconds_of(total)));
	lay_out_by_socket(&t, total, metrics_of(&t, total, view->usual, true), false);
	for (int i = NR_QUANTITIES; i < total->nr_events; i++)
		view_note_event(&t, &total->events[i]);
	add_warnings(&t, total);
	for (int i = NR_QUANTITIES; i < total->nr_events; i++)
		if (row_count(total->total, i)->missing)
			table_add_footnote(&t, "-", "Not counted", total->events[i].label,
					   row_count(total->total, i)->missing);
	view_note_job(&t, &total->notes, 0);
	fputs(view->in_series ? "\n" : "", view->stream);
	text_write(&out, &t);
	table_free(&t);
}

void stat_print_interval(struct stat_view *view, const struct profile *interval)
{
	struct terminal out = terminal_behind(view->stream, view->fd);
	struct column *times, *sockets, *column;
	double seconds = seconds_of(interval);
	struct quality *qualities;
	struct table t = { 0 };

	for (const struct row *row = NULL; (row = next_row(interval, row));)
		if (interval->sockets.count > 1 || row->kind == ROW_JOB)
			table_add_line(&t, (struct line){ .name = "", .source = row });
	qualities = arena_array(&t.arena, t.nr_lines, sizeof(*qualities));
	times = table_add_column(&t, "time", "s");
	times->least_width = NUMBER_WIDTH;
	sockets = table_add_column(&t, "socket", "");
	for_each_line(i, &t) {
		times->cells[i].text = table_text(&t, "%.3f", seconds);
		sockets->cells[i].text = i + 1 < t.nr_lines ? table_text(&t, "%zu", i) : "all";
	}
	for (const struct metric *m = metrics_of(&t, interval, view->usual, false); m->label; m++) {
		column = table_add_column(&t, m->label, m->unit);
		column->least_width = NUMBER_WIDTH;
		for_each_line(i, &t)
			column->cells[i] = cell_of(&t, m, t.lines[i].source, &qualities[i]);
	}
	add_qualities(&t, table_add_column(&t, "measured", ""), qualities, false);
	(view->in_series ? text_write_lines : text_write)(&out, &t);
	view->in_series = true;
	table_free(&t);
}

/* Puts a bar of @length after each figure in the first @nr_sockets columns after the units. */
static void add_bars(struct stat_view *view, struct table *t, const struct metric *metrics,
		     size_t nr_sockets, int length)
{
	bool unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
	const char *on = unicode ? "\u2588" : "#", *off = unicode ? "\u00b7" : ".";
	struct column *first = t->columns->next, *end = first;

	for (; nr_sockets--; end = end->next)
		for_each_line(i, t)
			if (metrics[i].form == FORM_RATE)
				view->peak[metrics[i].of_bytes] =
					fmax(view->peak[metrics[i].of_bytes],
					     (double)end->cells[i].value);
	for (struct column *column = first; column != end; column = column->next) {
		column->left = true;
		for_each_line(i, t) {
			struct cell *cell = &column->cells[i];
			double most = metrics[i].form == FORM_RATIO
					      ? 100
					      : view->peak[metrics[i].of_bytes];
			char bar[LONGEST_BAR * sizeof("\u2588")] = "", *tip = bar;

			for (int n = 0; n < length && !isnan(cell->value); n++)
				tip = stpcpy(tip,
					     n + 0.5 <= cell->value / most * length ? on : off);
			cell->text = table_text(t, "%*s %s", NUMBER_WIDTH, cell->text, bar);
			cell->colour = metrics[i].of_bytes ? GREEN : CYAN;
		}
	}
}

/* Erasing counts lines, so none may wrap (DECAWM is off meanwhile) or scroll out of sight. */
void stat_draw_live(struct stat_view *view, const struct profile *interval)
{
	struct terminal out = terminal_behind(view->stream, view->fd);
	struct table t = { 0 };
	const struct metric *metrics = metrics_of(&t, interval, view->usual, false);
	bool warned = lay_out_by_socket(&t, interval, metrics, true), unconfirmed = false;
	int spare = out.columns - 1 - text_width(&t) - !warned;
	int bar = MIN(spare / (int)MAX(interval->sockets.count, 1) - 1, LONGEST_BAR);
	char *text = NULL, *end;
	size_t size;

	if (bar >= SHORTEST_BAR)
		add_bars(view, &t, metrics, interval->sockets.count, bar);
	for (int i = 0; i < interval->nr_events; i++)
		unconfirmed |= interval->events[i].unconfirmed != NULL;
	out.stream = or_die(open_memstream(&text, &size));
	out.columns = 0;
	text_write(&out, &t);
	end = text = or_die(fclose(out.stream) ? NULL : text);
	for (view->live_lines = 2; *end && view->live_lines + 1 < out.rows; view->live_lines++)
		end += strcspn(end, "\n") + 1;
	fprintf(view->stream, "\033[?7l%.*s\n%.0f s. %s%s%sCtrl-C gives the totals.\n\033[?7h",
		(int)(end - text), text, seconds_of(interval),
		bar >= SHORTEST_BAR ? "Bars run to the peak so far. " : "",
		unconfirmed ? "* Unconfirmed. " : "", warned ? "! Warning. " : "");
	free(text);
	table_free(&t);
}

/* Line by line, since tmux saves the screen in its history when it is erased from the top. */
void stat_erase_live(struct stat_view *view)
{
	for (; view->live_lines; view->live_lines--)
		fputs("\r\033[K\033[A\033[K", view->stream);
	fflush(view->stream);
}
