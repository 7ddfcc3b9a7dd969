// SPDX-License-Identifier: BSD-3-Clause
/* report's table of one run. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/text.h"
#include "output/footnotes.h"
#include "output/view.h"
#include "util/util.h"

#define MINOR_SHARE 0.01
#define FEW_REGIONS 50	     /* up to this many, all that the user marked or named are shown */
#define NODES_WITH_SOCKETS 4 /* past this many, only --by socket shows them */

/* The table, and the row behind each of its lines. */
struct builder {
	const struct profile *profile;
	struct table table;
	const struct row **rows;
	long double *values; /* for one column at a time */
	bool shown[MAX_REPORT_EVENTS];
};

const char *view_name(const struct profile *profile, const struct row *row)
{
	if (row != profile->total && !(row->kind == ROW_RANK && row->parent == profile->total))
		return row->name;
	if (!profile->whole_run)
		return "all regions";
	return profile->job_nodes ? "recorded part" : "whole run";
}

bool view_is_minor(const struct profile *profile, const struct row *row)
{
	long double bytes = row_count(row, EVENT_DRAM)->value;

	return row->kind == ROW_REGION &&
	       (row->automatic || profile->regions.count > FEW_REGIONS) &&
	       !(row->flags & ZEN_FLAG_MISMATCHED) && row->ns < MINOR_SHARE * profile->total->ns &&
	       !(bytes > 0 && bytes >= MINOR_SHARE * row_count(profile->total, EVENT_DRAM)->value);
}

void view_keep_parents(struct line *lines, size_t nr_lines)
{
	unsigned depth = 0; /* of the nearest line below that stays */

	for (size_t i = nr_lines; i--;) {
		lines[i].minor &= lines[i].depth >= depth;
		if (!lines[i].minor)
			depth = lines[i].depth;
	}
}

void view_note_minor(struct table *table, size_t count)
{
	if (count)
		table_add_paragraph(
			&table->footnotes, "-", YELLOW,
			text_new(
				"--csv and --json have %zu more row%s, each under 1%% of the time and bytes.",
				count, plural(count)));
}

char *view_size(const struct profile *profile)
{
	const struct row *job = profile->total;
	char text[128] = "";

	zen_append(text, sizeof(text), "%u rank%s", job->nr_ranks, plural(job->nr_ranks));
	if (profile->threads)
		zen_append(text, sizeof(text), " of %u thread%s", profile->threads,
			   plural(profile->threads));
	if (profile->job_nodes)
		zen_append(text, sizeof(text), " on %u of the job's %u nodes", job->nr_nodes,
			   profile->job_nodes);
	else if (!job->pooled)
		zen_append(text, sizeof(text), " on %u node%s", job->nr_nodes,
			   plural(job->nr_nodes));
	return text_new("%s", text);
}

static void add_heading(struct paragraphs *heading, const struct profile *profile)
{
	const struct host *host = profile->nodes.first ? profile->nodes.first->host : NULL;
	const struct peak *peak = &profile->peak;
	char date[64] = "", layout[64] = "", *size = view_size(profile);
	struct tm tm;

	if (profile->command)
		table_add_paragraph(heading, "", PLAIN, text_new("%s", profile->command));
	if (profile->started > 0 && localtime_r(&(time_t){ (time_t)profile->started }, &tm))
		strftime(date, sizeof(date), "%F %R %Z, ", &tm);
	table_add_paragraph(heading, "", PLAIN, text_new("%s%s.", date, size));
	free(size);
	if (host && host->nr_sockets && host->nr_numa_nodes)
		snprintf(layout, sizeof(layout), ", %u socket%s, %u NUMA node%s", host->nr_sockets,
			 plural(host->nr_sockets), host->nr_numa_nodes,
			 plural(host->nr_numa_nodes));
	if (profile->processor)
		table_add_paragraph(heading, "", PLAIN,
				    text_new("%s%s.", profile->processor, layout));
	if (!isnan(peak->bytes_per_s))
		table_add_paragraph(heading, "", PLAIN,
				    text_new("A node's peak is %.1f GB/s and %.1f Gflop/s.",
					     peak->bytes_per_s / 1e9, peak->flops_per_s / 1e9));
	if (profile->modelled)
		table_add_paragraph(heading, "", PLAIN, text_new("%s", profile->modelled));
}

/* Puts the rows to show in @rows, and returns how many. A lone node's would repeat the total. */
static size_t list_rows(const struct profile *profile, const struct row **rows)
{
	const struct row *socket = profile->sockets.first;
	size_t nr_nodes = profile->nodes.count, count = 0;
	bool sockets = nr_nodes <= NODES_WITH_SOCKETS && profile->sockets.count > nr_nodes;

	profile_for_each_row(row, profile) {
		if (row->kind != ROW_NODE || nr_nodes > 1 || profile->nodes_missing)
			rows[count++] = row;
		for (; sockets && socket && socket->parent == row; socket = socket->next)
			rows[count++] = socket;
	}
	return count;
}

static struct line line_of(const struct profile *profile, const struct row *row,
			   const struct row *above)
{
	bool one_node = profile->nodes.count == 1 && !profile->nodes_missing;
	struct line line = { .depth = row->depth, .minor = view_is_minor(profile, row) };

	if (row->kind == ROW_SOCKET && profile->view == VIEW_SOCKET && !one_node)
		line.name = text_new("%s %s", row->parent->name, row->name);
	else
		line.name = text_new("%s", view_name(profile, row));
	if (row->kind == ROW_RANK)
		line.depth = row->parent->depth;
	else if (row->kind == ROW_SOCKET)
		line.depth = profile->view != VIEW_SOCKET && !one_node;
	else if (row->kind == ROW_CHANNEL)
		line.depth = 1;
	line.starts_part = above && (row->kind == ROW_JOB ||
				     (above->kind == ROW_REGION && row->kind != ROW_REGION));
	return line;
}

/* Returns how many minor rows it left out. */
static size_t add_lines(struct builder *b, bool all)
{
	const struct profile *p = b->profile;
	size_t room = 1 + p->regions.count + p->nodes.count + p->sockets.count + p->channels.count +
		      p->ranks.count + p->intervals.count,
	       count;
	struct line *lines = or_die(calloc(room, sizeof(*lines)));

	b->rows = or_die(calloc(room, sizeof(struct row *)));
	b->values = or_die(calloc(room, sizeof(*b->values)));
	count = list_rows(p, b->rows);
	for (size_t i = 0; i < count; i++)
		lines[i] = line_of(p, b->rows[i], i ? b->rows[i - 1] : NULL);
	view_keep_parents(lines, count);
	for (size_t i = 0; i < count; i++) {
		if (lines[i].minor && !all) {
			free(lines[i].name);
			continue;
		}
		b->rows[b->table.nr_lines] = b->rows[i];
		table_add_line(&b->table, lines[i]);
	}
	free(lines);
	return count - b->table.nr_lines;
}

/* Whether some line has a figure for @field. */
static bool is_known(const struct builder *b, enum field field)
{
	for (size_t i = 0; i < b->table.nr_lines; i++)
		if (!isnan(field_value(b->profile, b->rows[i], field)))
			return true;
	return false;
}

/* Whether there are only rates of @event, each that of an average node. */
static bool has_only_rates(const struct builder *b, int event)
{
	for (size_t i = 0; i < b->table.nr_lines; i++)
		if (row_count(b->rows[i], event)->counted &&
		    !row_count(b->rows[i], event)->per_node)
			return false;
	return b->profile->events[event].counted;
}

static bool ranks_differ(const struct builder *b)
{
	for (size_t i = 0; i < b->table.nr_lines; i++)
		if (b->rows[i]->kind == ROW_REGION &&
		    b->rows[i]->nr_ranks != b->profile->total->nr_ranks)
			return true;
	return false;
}

/* Whether @field says anything that the other columns do not. */
static bool adds_something(const struct builder *b, enum field field)
{
	const struct event *events = b->profile->events;
	bool split = events[EVENT_DRAM_READ].counted && events[EVENT_DRAM_WRITE].counted;

	switch (field) {
	case FIELD_RANKS:
		return ranks_differ(b);
	case FIELD_SECONDS:
		return true;
	case FIELD_PERCENT_OF_RUN:
		return is_known(b, FIELD_CALLS) && is_known(b, field);
	case FIELD_DRAM_READ_BYTES:
		return !has_only_rates(b, EVENT_DRAM_READ);
	case FIELD_DRAM_WRITE_BYTES:
		return !has_only_rates(b, EVENT_DRAM_WRITE);
	case FIELD_DRAM_BYTES:
		return !has_only_rates(b, EVENT_DRAM) && !split;
	case FIELD_DRAM_READ_GB_PER_S:
		return has_only_rates(b, EVENT_DRAM_READ) || !events[EVENT_DRAM].counted;
	case FIELD_DRAM_WRITE_GB_PER_S:
		return has_only_rates(b, EVENT_DRAM_WRITE) || !events[EVENT_DRAM].counted;
	case FIELD_DRAM_GB_PER_S:
	case FIELD_DRAM_LOCAL_BYTES:
	case FIELD_DRAM_REMOTE_BYTES:
		return true;
	case FIELD_L3_ACCESSES:
	case FIELD_L3_MISSES:
		return !is_known(b, FIELD_L3_MISS_RATIO);
	case FIELD_OWN_READ_BYTES:
		return !is_known(b, FIELD_DRAM_BYTES) && !is_known(b, FIELD_DRAM_READ_BYTES);
	case FIELD_OWN_L3_MISSES:
		return !is_known(b, FIELD_L3_MISSES);
	case FIELD_FLOPS:
		return !is_known(b, FIELD_GFLOP_PER_S);
	default:
		return is_known(b, field);
	}
}

/* Whether a figure that rests on @events, a mask, and is not known, is one that @row never has. */
static bool has_no_meaning(const struct row *row, uint64_t events)
{
	bool whole = row->kind == ROW_REGION || row->kind == ROW_NODE || row->kind == ROW_JOB;

	for (int event = 0; !whole && events >> event; event++)
		if (events >> event & 1 && !row_count(row, event)->counted)
			return true;
	return false;
}

static bool is_of_regions(enum field field)
{
	return field == FIELD_CALLS || field == FIELD_RANKS || field == FIELD_PERCENT_OF_RUN ||
	       field == FIELD_EXACT;
}

/* Adds @b->values, unless no line can have one. Returns the column, or NULL. */
static struct column *add_values(struct builder *b, const char *title, const char *unit,
				 int decimals, uint64_t events, bool of_regions)
{
	bool qualified = false, any = false;
	struct column *column;
	char *marked;

	for (size_t i = 0; i < b->table.nr_lines; i++)
		any |= !has_no_meaning(b->rows[i], events);
	if (!any)
		return NULL;
	for (int event = 0; events >> event; event++) {
		b->shown[event] |= events >> event & 1;
		qualified |= events >> event & 1 && event_is_qualified(&b->profile->events[event]);
	}
	marked = text_new("%s%s", title, qualified ? "*" : "");
	column = table_add_figures(&b->table, marked, unit, b->values, decimals);
	free(marked);
	for (size_t i = 0; i < b->table.nr_lines; i++) {
		enum row_kind kind = b->rows[i]->kind;

		if (has_no_meaning(b->rows[i], events) ||
		    (of_regions && kind != ROW_REGION && kind != ROW_RANK &&
		     (kind != ROW_JOB || isnan(b->values[i]))))
			*column->cells[i].text = '\0';
	}
	return column;
}

static void add_field(struct builder *b, enum field field)
{
	const struct field_info *info = &fields[field];
	int decimals = !info->scale || field == FIELD_EXACT ? 0 : strchr(info->unit, '%') ? 1 : 3;

	for (size_t i = 0; i < b->table.nr_lines; i++) {
		long double value = field_value(b->profile, b->rows[i], field);

		b->values[i] = info->scale ? value * info->scale : value;
	}
	add_values(b, info->title, info->unit, decimals, info->events, is_of_regions(field));
}

static void add_event(struct builder *b, int index)
{
	const struct event *event = &b->profile->events[index];
	bool rate = has_only_rates(b, index);
	char *unit = text_new("%s%s", event->unit ? event->unit : "count", rate ? "/s" : "");
	struct column *column;

	for (size_t i = 0; i < b->table.nr_lines; i++)
		b->values[i] = rate ? row_count(b->rows[i], index)->rate
				    : row_count(b->rows[i], index)->value;
	column = add_values(b, event->name, unit, rate ? 2 : 0, UINT64_C(1) << index, false);
	if (column)
		column->may_break = true;
	free(unit);
}

static void add_columns(struct builder *b)
{
	static const enum field in_order[] = {
		FIELD_CALLS,
		FIELD_RANKS,
		FIELD_SECONDS,
		FIELD_PERCENT_OF_RUN,
		FIELD_DRAM_READ_BYTES,
		FIELD_DRAM_WRITE_BYTES,
		FIELD_DRAM_BYTES,
		FIELD_DRAM_READ_GB_PER_S,
		FIELD_DRAM_WRITE_GB_PER_S,
		FIELD_DRAM_GB_PER_S,
		FIELD_PERCENT_OF_PEAK,
		FIELD_DRAM_LOCAL_BYTES,
		FIELD_DRAM_REMOTE_BYTES,
		FIELD_DRAM_REMOTE_RATIO,
		FIELD_L3_ACCESSES,
		FIELD_L3_MISSES,
		FIELD_L3_MISS_RATIO,
		FIELD_OWN_READ_BYTES,
		FIELD_OWN_L3_MISSES,
		FIELD_FLOPS,
		FIELD_GFLOP_PER_S,
		FIELD_FLOPS_PER_BYTE,
		FIELD_EXACT,
	};
	const struct profile *profile = b->profile;
	bool by_time = profile->view == VIEW_TIME;
	struct column *leaders;

	if (by_time || profile->view == VIEW_RANK) {
		for (size_t i = 0; i < b->table.nr_lines; i++)
			b->values[i] = by_time ? b->rows[i]->start_ns / 1e9 : b->rows[i]->number;
		add_values(b, by_time ? "start" : "", by_time ? "s" : "rank", by_time ? 3 : 0, 0,
			   false);
	}
	for (size_t i = 0; i < ZEN_COUNT(in_order); i++)
		if (field_is_counted(profile, in_order[i]) && adds_something(b, in_order[i]))
			add_field(b, in_order[i]);
	for (int event = NR_QUANTITIES; event < profile->nr_events; event++)
		if (profile->events[event].counted)
			add_event(b, event);
	if (!by_time || !profile->regions.count)
		return;
	leaders = table_add_column(&b->table, "leading", "region");
	leaders->left = true;
	for (size_t i = 0; i < b->table.nr_lines; i++)
		if (b->rows[i]->leader)
			leaders->cells[i].text = text_new("%s", b->rows[i]->leader->name);
}

static void add_footnotes(struct builder *b, size_t nr_minor)
{
	struct column *marks = table_add_column(&b->table, "", "");
	struct footnotes notes = { 0 };
	bool inexact = false;

	marks->left = marks->marks = true;
	for (size_t i = 0; i < b->table.nr_lines; i++) {
		footnotes_add_row(&notes, b->rows[i], b->table.lines[i].name, &marks->cells[i]);
		inexact |= b->rows[i]->kind == ROW_REGION &&
			   field_value(b->profile, b->rows[i], FIELD_EXACT) < VIEW_EXACT;
	}
	if (notes.first) {
		free(marks->unit);
		marks->unit = text_new("note");
	}
	footnotes_flush_rows(&notes, &b->table);
	footnotes_of_events(&b->table, b->profile, b->shown);
	footnotes_of_job(&b->table, &b->profile->notes);
	if (inexact)
		table_add_paragraph(
			&b->table.footnotes, "-", YELLOW,
			text_new(
				"Bytes that are not exact were shared out. For more, raise run's --overhead, or add barriers."));
	view_note_minor(&b->table, nr_minor);
}

struct table view_of_run(const struct profile *profile, bool all)
{
	struct builder b = { .profile = profile };
	size_t nr_minor = add_lines(&b, all);

	if (profile->view == VIEW_TIME)
		b.table.names_title = "node";
	else if (profile->view != VIEW_SOCKET && profile->regions.count)
		b.table.names_title = profile->view == VIEW_FLAT ? "region (self)" : "region";
	add_heading(&b.table.heading, profile);
	add_columns(&b);
	add_footnotes(&b, nr_minor);
	free(b.values);
	free(b.rows);
	return b.table;
}
