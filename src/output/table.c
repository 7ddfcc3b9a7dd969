// SPDX-License-Identifier: BSD-3-Clause
#include "output/table.h"

#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "output/notes.h"

#define NUMBER_WIDTH 8
#define SHARE_WIDTH 10
#define SHORTEST_BAR 4
#define LONGEST_BAR 30
#define NOTE_MARGIN 16

/* The table with a column for each socket. */
struct layout {
	const struct table *table;
	struct terminal out;
	const struct records *records;
	int label, unit, number, bar; /* widths */
};

void table_open(struct table *table, FILE *stream, int fd, const struct records *records,
		bool usual)
{
	size_t count;

	*table = (struct table){ .stream = stream, .fd = fd };
	table->metric = metrics_new(&count, records, usual);
	table->end = table->metric + count;
}

void table_close(struct table *table)
{
	free(table->metric);
}

static bool is_shown(const struct metric *metric, enum span span)
{
	return span == SPAN_TOTAL || metric->form == FORM_RATE || metric->form == FORM_RATIO;
}

/* From the start of counting to the end of @records. */
static double seconds(const struct records *records)
{
	return (double)(records->start_ns + records->elapsed_ns) / (double)NS_PER_S;
}

static const char *mark_of(const struct metric *metric)
{
	return metric->unconfirmed ? "*" : "";
}

static int label_width(const struct metric *metric)
{
	return (int)(strlen(metric->label) + strlen(mark_of(metric)));
}

static int widen(int width, const char *text)
{
	return MAX(width, (int)strlen(text));
}

/* What holds for a line as a whole. */
struct health {
	bool known;
	double share; /* the lowest */
	unsigned causes;
};

static void note_health(struct health *health, const struct metric_value *value)
{
	if (!value->known)
		return;
	health->share = health->known ? MIN(health->share, value->share) : value->share;
	health->causes |= causes_to_tell(value->causes);
	health->known = true;
}

/* The live view is @brief, having only one column to spare. */
static void end_with_health(const struct terminal *out, const struct health *health, bool brief)
{
	char text[RECORD_TEXT] = "-";

	if (health->known)
		format_share(text, health->share);
	terminal_print(out, health->known && health->share < 0.99 ? YELLOW : PLAIN, "%*s",
		       SHARE_WIDTH, text);
	if (health->causes && brief)
		terminal_print(out, RED, "!");
	else if (health->causes)
		terminal_print(out, RED, "  ! %s", cause_names(health->causes, text));
	fputc('\n', out->stream);
}

static struct layout lay_out(const struct table *table, const struct records *records)
{
	struct layout l = { table, terminal_behind(table->stream, table->fd), records,
			    .number = NUMBER_WIDTH };

	for (const struct metric *m = table->metric; m < table->end; m++) {
		if (!is_shown(m, records->span))
			continue;
		l.label = MAX(l.label, label_width(m));
		l.unit = widen(l.unit, m->unit);
		for (int socket = ZEN_ALL; socket < records->sockets; socket++) {
			struct metric_value value = metric_at(m, records, socket);

			l.number = widen(l.number, value.text);
		}
	}
	return l;
}

static void print_bar(const struct layout *l, const struct metric *m, double number)
{
	bool unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
	double most = m->form == FORM_RATIO ? 100 : l->table->peak[m->of_bytes];
	int filled = most > 0 ? (int)(MIN(number / most, 1) * l->bar + 0.5) : 0;
	char bar[LONGEST_BAR * sizeof("\u2588")] = "", *end = bar;

	for (int i = 0; i < l->bar; i++)
		end = stpcpy(end,
			     i < filled ? (unicode ? "\u2588" : "#") : (unicode ? "\u00b7" : "."));
	terminal_print(&l->out, m->of_bytes ? GREEN : CYAN, " %s", bar);
}

static void print_heading(const struct layout *l)
{
	fprintf(l->out.stream, "%*s", l->label + 1 + l->unit, "");
	for (int socket = 0; socket < l->records->sockets; socket++) {
		char name[METRIC_TEXT];

		snprintf(name, sizeof(name), "socket %d", socket);
		terminal_print(&l->out, BOLD, "  %*s%*s", l->number, name, l->bar ? l->bar + 1 : 0,
			       "");
	}
	terminal_print(&l->out, BOLD, "  %*s%*s", l->number, "all", SHARE_WIDTH, "measured");
	fputc('\n', l->out.stream);
}

/* Returns the doubts that it was marked for. */
static unsigned print_metric(const struct layout *l, const struct metric *m)
{
	struct metric_value value;
	struct health health = { 0 };

	fprintf(l->out.stream, "%s%-*s %-*s", m->label, l->label - (int)strlen(m->label),
		mark_of(m), l->unit, m->unit);
	for (int socket = 0; socket < l->records->sockets; socket++) {
		value = metric_at(m, l->records, socket);
		note_health(&health, &value);
		fprintf(l->out.stream, "  %*s", l->number, value.text);
		if (l->bar && value.known)
			print_bar(l, m, value.number);
		else if (l->bar)
			fprintf(l->out.stream, " %*s", l->bar, "");
	}
	value = metric_at(m, l->records, ZEN_ALL);
	note_health(&health, &value);
	fprintf(l->out.stream, "  %*s", l->number, value.text);
	end_with_health(&l->out, &health, l->records->span == SPAN_INTERVAL);
	return health.causes;
}

static void print_notes(const struct layout *l)
{
	const struct records *records = l->records;
	struct notes unconfirmed = { 0 }, causes = { 0 }, missing = { 0 };

	for (const struct record *r = records->record; r < records->record + records->count; r++) {
		for (const char *const *why = r->unconfirmed; *why; why++)
			notes_add(&unconfirmed, r->label, *why);
		if (r->all.missing)
			notes_add(&missing, r->label, r->all.missing);
	}
	notes_add_causes(&causes, records);
	if (unconfirmed.first || causes.first || missing.first)
		fputc('\n', l->out.stream);
	notes_flush(&unconfirmed, &l->out, CYAN, "* Unconfirmed", NOTE_MARGIN);
	notes_flush(&causes, &l->out, RED, "! Doubtful", NOTE_MARGIN);
	notes_flush(&missing, &l->out, YELLOW, "Not counted", NOTE_MARGIN);
}

void table_print_totals(const struct table *table, const struct records *records)
{
	struct layout l = lay_out(table, records);

	fprintf(table->stream, "%sEvery program's traffic, over %.3f s:\n\n",
		table->intervals ? "\n" : "", seconds(records));
	print_heading(&l);
	for (const struct metric *m = table->metric; m < table->end; m++)
		print_metric(&l, m);
	print_notes(&l);
}

static int column_width(const struct metric *metric)
{
	return 2 + MAX(NUMBER_WIDTH, label_width(metric));
}

static void print_series_heading(const struct table *table, const struct terminal *out)
{
	for (int units = 0; units < 2; units++) {
		terminal_print(out, BOLD, "%9s%8s", units ? "s" : "time", units ? "" : "socket");
		for (const struct metric *m = table->metric; m < table->end; m++)
			if (is_shown(m, SPAN_INTERVAL))
				terminal_print(out, BOLD, "%*s%s",
					       column_width(m) - (!units && m->unconfirmed),
					       units ? m->unit : m->label, units ? "" : mark_of(m));
		if (!units)
			terminal_print(out, BOLD, "%*s", SHARE_WIDTH, "measured");
		fputc('\n', out->stream);
	}
}

static void print_series_line(const struct table *table, const struct records *records,
			      const struct terminal *out, int socket)
{
	struct health health = { 0 };

	fprintf(out->stream, "%9.3f", seconds(records));
	if (socket == ZEN_ALL)
		fprintf(out->stream, "%8s", "all");
	else
		fprintf(out->stream, "%8d", socket);
	for (const struct metric *m = table->metric; m < table->end; m++) {
		struct metric_value value = metric_at(m, records, socket);

		if (!is_shown(m, SPAN_INTERVAL))
			continue;
		note_health(&health, &value);
		fprintf(out->stream, " %*s", column_width(m) - 1, value.text);
	}
	end_with_health(out, &health, false);
}

void table_print_interval(struct table *table, const struct records *records)
{
	struct terminal out = terminal_behind(table->stream, table->fd);

	if (!table->intervals++)
		print_series_heading(table, &out);
	for (int socket = 0; records->sockets > 1 && socket < records->sockets; socket++)
		print_series_line(table, records, &out, socket);
	print_series_line(table, records, &out, ZEN_ALL);
}

static void raise_peaks(struct table *table, const struct records *records)
{
	for (const struct metric *m = table->metric; m < table->end; m++) {
		double *peak = &table->peak[m->of_bytes];

		for (int socket = 0; m->form == FORM_RATE && socket < records->sockets; socket++)
			*peak = MAX(*peak, metric_at(m, records, socket).number);
	}
}

/* Erasing counts lines, so none may wrap (DECAWM is off meanwhile) or scroll out of sight. */
void table_draw_live(struct table *table, const struct records *records)
{
	struct layout l = lay_out(table, records);
	int sockets = records->sockets;
	int used = l.label + 1 + l.unit + (sockets + 1) * (2 + l.number) + SHARE_WIDTH;
	bool unconfirmed = false;
	unsigned causes = 0;

	l.bar = MIN((l.out.columns - 1 - used) / sockets - 1, LONGEST_BAR);
	if (l.bar < SHORTEST_BAR)
		l.bar = 0;
	raise_peaks(table, records);

	fputs("\033[?7l", table->stream);
	print_heading(&l);
	table->live_lines = 3;
	for (const struct metric *m = table->metric; m < table->end; m++) {
		if (!is_shown(m, SPAN_INTERVAL) || table->live_lines + 1 >= l.out.rows)
			continue;
		causes |= print_metric(&l, m);
		unconfirmed = unconfirmed || m->unconfirmed;
		table->live_lines++;
	}
	fprintf(table->stream, "\n%.0f s. %s%s%sCtrl-C gives the totals.\n\033[?7h",
		seconds(records), l.bar ? "Bars run to the peak so far. " : "",
		unconfirmed ? "* Unconfirmed. " : "", causes ? "! Doubtful. " : "");
}

/*
 * Line by line: tmux takes an erase from the top of the screen as a cue to save it in its history.
 */
void table_erase_live(struct table *table)
{
	for (; table->live_lines; table->live_lines--)
		fputs("\r\033[K\033[A\033[K", table->stream);
	fflush(table->stream);
}
