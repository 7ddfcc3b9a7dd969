// SPDX-License-Identifier: BSD-3-Clause
#include "output/view_stat.h"

#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "counting/cause.h"
#include "output/footnotes.h"
#include "output/text.h"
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
};

/* A profile's metrics, and the table that is made of them. */
struct builder {
	const struct profile *profile;
	struct metric *metrics;
	size_t nr_metrics;
	struct table table;
};

/* What holds for all the figures on a line. */
struct health {
	double share; /* the lowest; NAN while there is no figure */
	unsigned causes;
};

static void add_metric(struct builder *b, struct metric metric, bool totals)
{
	if (b->profile->events[metric.event].counted && (totals || metric.form >= FORM_RATE))
		b->metrics[b->nr_metrics++] = metric;
}

static struct builder start(const struct profile *profile, bool usual, bool totals)
{
	static const struct metric plain[] = {
		{ "DRAM read", EVENT_DRAM_READ, FORM_RATE },
		{ "DRAM write", EVENT_DRAM_WRITE, FORM_RATE },
		{ "DRAM total", EVENT_DRAM, FORM_RATE },
		{ "DRAM moved", EVENT_DRAM, FORM_VOLUME },
		{ "L3 accesses", EVENT_L3_ACCESSES, FORM_RATE },
		{ "L3 misses", EVENT_L3_MISSES, FORM_RATE },
	};
	struct builder b = { .profile = profile };

	b.metrics = or_die(calloc(2 * (size_t)profile->nr_events, sizeof(*b.metrics)));
	for (size_t i = 0; usual && i < ZEN_COUNT(plain); i++)
		add_metric(&b, plain[i], totals);
	for (int i = NR_QUANTITIES; !usual && i < profile->nr_events; i++) {
		add_metric(&b, (struct metric){ profile->events[i].label, i, FORM_COUNT }, totals);
		add_metric(&b, (struct metric){ profile->events[i].label, i, FORM_RATE }, totals);
	}
	if (profile->events[EVENT_L3_ACCESSES].counted)
		add_metric(&b, (struct metric){ "L3 miss ratio", EVENT_L3_MISSES, FORM_RATIO },
			   totals);
	return b;
}

static void finish(struct builder *b)
{
	table_free(&b->table);
	free(b->metrics);
}

static bool is_of_bytes(const struct builder *b, const struct metric *m)
{
	const char *unit = b->profile->events[m->event].unit;

	return unit && strcmp(unit, "bytes") == 0;
}

static const char *unit_of(const struct builder *b, const struct metric *m)
{
	const char *unit = b->profile->events[m->event].unit;

	if (m->form == FORM_RATIO)
		return "%";
	if (!unit)
		return "";
	if (m->form == FORM_RATE)
		return is_of_bytes(b, m) ? "GB/s" : "M/s";
	return m->form == FORM_VOLUME ? "GB" : unit;
}

static char *label_of(const struct builder *b, const struct metric *m)
{
	const struct event *events = b->profile->events;
	bool unconfirmed = events[m->event].unconfirmed ||
			   (m->form == FORM_RATIO && events[EVENT_L3_ACCESSES].unconfirmed);

	return text_new("%s%s", m->label, unconfirmed ? "*" : "");
}

/* In unit_of(). It is not finite if it is not known, or has no meaning. */
static double value_of(const struct builder *b, const struct metric *m, const struct row *row)
{
	const struct count *count = row_count(row, m->event);

	if (m->form == FORM_RATIO)
		return (double)(100 * count->value / row_count(row, EVENT_L3_ACCESSES)->value);
	return (m->form == FORM_RATE ? count->rate : (double)count->value) /
	       (is_of_bytes(b, m) ? 1e9 : 1e6);
}

static char *text_of(const struct builder *b, const struct metric *m, const struct row *row,
		     struct health *health)
{
	const struct count *count = row_count(row, m->event);
	const struct count *other =
		m->form == FORM_RATIO ? row_count(row, EVENT_L3_ACCESSES) : count;
	double value = value_of(b, m, row);

	if (count->counted && isnan(count->value + other->value))
		return text_new(TABLE_UNKNOWN);
	if (!isfinite(value))
		return text_new("-");
	health->share = fmin(health->share, fmin(count_share(count), count_share(other)));
	health->causes |= count->causes | other->causes;
	if (m->form == FORM_COUNT)
		return text_new("%.0Lf", count->value);
	return value > 0 && value < 0.005 ? text_new("<0.01") : text_new("%.2f", value);
}

/* Those of @causes that are a reason to distrust a value, and do not follow from another. */
static unsigned warnings_in(unsigned causes)
{
	return causes & ZEN_WARNINGS & ~zen_causes_implied(causes);
}

static struct health *health_new(size_t nr_lines)
{
	struct health *health = or_die(calloc(nr_lines + 1, sizeof(*health)));

	for (size_t i = 0; i < nr_lines; i++)
		health[i].share = NAN;
	return health;
}

/* Takes @health, one for each line. Returns whether any has a warning. */
static bool add_health(struct table *table, struct health *health, bool series, bool brief)
{
	struct column *shares =
		table_add_column(table, series ? "measured" : "", series ? "" : "measured");
	struct column *warnings = table_add_column(table, "", "");
	bool any = false;

	warnings->left = true;
	for (size_t i = 0; i < table->nr_lines; i++) {
		unsigned flags = zen_causes_flags(warnings_in(health[i].causes));
		char share[SHARE_TEXT] = "-", names[512] = "!";

		if (!isnan(health[i].share))
			share_text(share, health[i].share);
		shares->cells[i] = (struct cell){ text_new("%s", share),
						  health[i].share < 0.99 ? YELLOW : PLAIN };
		zen_for_each_flag(flag, brief ? 0 : flags)
			zen_append(names, sizeof(names), " %s", zen_flag_name(flag));
		if (flags)
			warnings->cells[i] = (struct cell){ text_new("%s", names), RED };
		any |= flags != 0;
	}
	free(health);
	return any;
}

static void add_socket(struct builder *b, const struct row *row, struct health *health)
{
	struct column *column =
		table_add_column(&b->table, "", row->kind == ROW_JOB ? "all" : row->name);

	column->least_width = NUMBER_WIDTH;
	for (size_t i = 0; i < b->nr_metrics; i++)
		column->cells[i].text = text_of(b, &b->metrics[i], row, &health[i]);
}

/* A line for each metric: a column of units, one for each socket, and the rest. */
static bool lay_out_by_socket(struct builder *b, bool brief)
{
	struct health *health = health_new(b->nr_metrics);
	struct column *units;

	for (size_t i = 0; i < b->nr_metrics; i++)
		table_add_line(&b->table, (struct line){ .name = label_of(b, &b->metrics[i]) });
	units = table_add_column(&b->table, "", "");
	units->left = true;
	for (size_t i = 0; i < b->nr_metrics; i++)
		units->cells[i].text = text_new("%s", unit_of(b, &b->metrics[i]));
	for_each_row(socket, &b->profile->sockets)
		add_socket(b, socket, health);
	add_socket(b, b->profile->total, health);
	return add_health(&b->table, health, false, brief);
}

static void add_warnings(struct table *table, const struct profile *profile)
{
	struct footnotes warnings = { 0 };

	for (int i = NR_QUANTITIES; i < profile->nr_events; i++) {
		unsigned causes = warnings_in(row_count(profile->total, i)->causes);
		char text[ZEN_CAUSE_TEXT];

		/* One socket's cause does not explain another's. */
		for_each_row(socket, &profile->sockets)
			causes |= warnings_in(row_count(socket, i)->causes);
		zen_for_each_cause(cause, causes) {
			zen_cause_describe(text, cause, profile->remedies);
			footnotes_add(&warnings, text, profile->events[i].label);
		}
	}
	footnotes_flush(&warnings, table, "!", RED, "Warning");
}

void stat_warn(const struct profile *total)
{
	struct table table = { 0 };

	add_warnings(&table, total);
	for (size_t i = 0; i < table.footnotes.count; i++)
		pr_err("%s", table.footnotes.list[i].text);
	table_free(&table);
}

/* From the start of counting to the end of @profile. */
static double seconds_of(const struct profile *profile)
{
	return (profile->total->start_ns + profile->total->ns) / 1e9;
}

void stat_print_totals(const struct stat_view *view, const struct profile *total)
{
	struct terminal out = terminal_behind(view->stream, view->fd);
	struct builder b = start(total, view->usual, true);
	bool *shown = or_die(calloc((size_t)total->nr_events, sizeof(*shown)));
	struct footnotes missing = { 0 };

	table_add_paragraph(&b.table.heading, "", PLAIN,
			    text_new("Every program's traffic, over %.3f s:", seconds_of(total)));
	lay_out_by_socket(&b, false);
	for (int i = NR_QUANTITIES; i < total->nr_events; i++) {
		shown[i] = true;
		if (row_count(total->total, i)->missing)
			footnotes_add(&missing, row_count(total->total, i)->missing,
				      total->events[i].label);
	}
	footnotes_of_events(&b.table, total, shown);
	add_warnings(&b.table, total);
	footnotes_flush(&missing, &b.table, "-", YELLOW, "Not counted");
	footnotes_of_job(&b.table, &total->notes);
	if (view->in_series)
		fputc('\n', view->stream);
	text_write(&out, &b.table);
	free(shown);
	finish(&b);
}

void stat_print_interval(struct stat_view *view, const struct profile *interval)
{
	struct terminal out = terminal_behind(view->stream, view->fd);
	struct builder b = start(interval, view->usual, false);
	size_t nr_sockets = interval->sockets.count > 1 ? interval->sockets.count : 0;
	struct health *health = health_new(nr_sockets + 1);
	const struct row *socket = interval->sockets.first;
	struct column **columns;

	for (size_t i = 0; i <= nr_sockets; i++)
		table_add_line(&b.table, (struct line){ .name = text_new("%s", "") });
	table_add_column(&b.table, "time", "s")->least_width = NUMBER_WIDTH;
	table_add_column(&b.table, "socket", "");
	for (struct metric *m = b.metrics; m < b.metrics + b.nr_metrics; m++) {
		char *label = label_of(&b, m);

		table_add_column(&b.table, label, unit_of(&b, m))->least_width = NUMBER_WIDTH;
		free(label);
	}
	columns = b.table.columns;
	for (size_t i = 0; i <= nr_sockets; i++, socket = socket ? socket->next : NULL) {
		const struct row *row = i < nr_sockets && socket ? socket : interval->total;

		columns[0]->cells[i].text = text_new("%.3f", seconds_of(interval));
		columns[1]->cells[i].text =
			row->kind == ROW_JOB ? text_new("all") : text_new("%u", row->number);
		for (size_t m = 0; m < b.nr_metrics; m++)
			columns[2 + m]->cells[i].text = text_of(&b, &b.metrics[m], row, &health[i]);
	}
	add_health(&b.table, health, true, false);
	(view->in_series ? text_write_lines : text_write)(&out, &b.table);
	view->in_series = true;
	finish(&b);
}

/* Puts a bar of @length, with the share @filled, after the figure in @cell. */
static void add_bar(struct cell *cell, int length, double filled, enum colour colour)
{
	bool unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
	const char *on = unicode ? "\u2588" : "#", *off = unicode ? "\u00b7" : ".";
	char bar[LONGEST_BAR * sizeof("\u2588")] = "", *end = bar, *figure = cell->text;

	for (int i = 0; i < length; i++)
		end = stpcpy(end, i + 0.5 <= filled * length ? on : off);
	*cell = (struct cell){ text_new("%*s %s", NUMBER_WIDTH, figure, bar),
			       length ? colour : PLAIN };
	free(figure);
}

static void add_bars(struct stat_view *view, struct builder *b, int length)
{
	struct column **column = b->table.columns + 1;

	for_each_row(socket, &b->profile->sockets)
		for (struct metric *m = b->metrics; m < b->metrics + b->nr_metrics; m++)
			if (m->form == FORM_RATE)
				view->peak[is_of_bytes(b, m)] =
					fmax(view->peak[is_of_bytes(b, m)], value_of(b, m, socket));
	for_each_row(socket, &b->profile->sockets) {
		for (size_t i = 0; i < b->nr_metrics; i++) {
			const struct metric *m = &b->metrics[i];
			double value = value_of(b, m, socket);
			double most = m->form == FORM_RATIO ? 100 : view->peak[is_of_bytes(b, m)];

			add_bar(&(*column)->cells[i], isfinite(value) ? length : 0, value / most,
				is_of_bytes(b, m) ? GREEN : CYAN);
		}
		(*column++)->left = true;
	}
}

/* Erasing counts lines, so none may wrap (DECAWM is off meanwhile) or scroll out of sight. */
void stat_draw_live(struct stat_view *view, const struct profile *interval)
{
	struct terminal out = terminal_behind(view->stream, view->fd);
	struct builder b = start(interval, view->usual, false);
	bool warned = lay_out_by_socket(&b, true), unconfirmed = false;
	int spare = out.columns - 1 - text_width(&b.table) - !warned;
	int bar = MIN(spare / (int)MAX(interval->sockets.count, 1) - 1, LONGEST_BAR);
	char *text = NULL, *end;
	size_t size;

	if (bar >= SHORTEST_BAR)
		add_bars(view, &b, bar);
	for (int i = 0; i < interval->nr_events; i++)
		unconfirmed |= interval->events[i].unconfirmed != NULL;
	out.stream = or_die(open_memstream(&text, &size));
	out.columns = 0;
	text_write(&out, &b.table);
	end = text = or_die(fclose(out.stream) ? NULL : text);
	for (view->live_lines = 2; *end && view->live_lines + 1 < out.rows; view->live_lines++)
		end += strcspn(end, "\n") + 1;
	fprintf(view->stream, "\033[?7l%.*s\n%.0f s. %s%s%sCtrl-C gives the totals.\n\033[?7h",
		(int)(end - text), text, seconds_of(interval),
		bar >= SHORTEST_BAR ? "Bars run to the peak so far. " : "",
		unconfirmed ? "* Unconfirmed. " : "", warned ? "! Warning. " : "");
	free(text);
	finish(&b);
}

/* Line by line: tmux takes an erase from the top of the screen as a cue to save it in its history.
 */
void stat_erase_live(struct stat_view *view)
{
	for (; view->live_lines; view->live_lines--)
		fputs("\r\033[K\033[A\033[K", view->stream);
	fflush(view->stream);
}
