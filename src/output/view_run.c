// SPDX-License-Identifier: BSD-3-Clause
/* report's table of one run. The source of each line is a row. */
#include <string.h>
#include <time.h>

#include "base/text.h"
#include "output/view.h"

#define NODES_WITH_SOCKETS 4 /* past this many, only --by socket shows them */

#define BIT(index) (UINT64_C(1) << (index))

static const struct row *row_at(const struct table *table, size_t i)
{
	return table->lines[i].source;
}

static void add_heading(struct table *t, const struct profile *profile)
{
	const struct host *host = profile->nodes.first ? profile->nodes.first->host : NULL;
	const struct peak *peak = &profile->peak;
	const char *lines[] = { profile->command, NULL, NULL, NULL, profile->modelled },
		   *layout = "";
	char date[64] = "";
	struct tm tm;

	if (profile->started > 0 && localtime_r(&(time_t){ (time_t)profile->started }, &tm))
		strftime(date, sizeof(date), "%F %R %Z, ", &tm);
	lines[1] = table_text(t, "%s%s.", date, view_size(t, profile));
	if (host && host->nr_sockets && host->nr_numa_nodes)
		layout = table_text(t, ", %u socket%s, %u NUMA node%s", host->nr_sockets,
				    plural(host->nr_sockets), host->nr_numa_nodes,
				    plural(host->nr_numa_nodes));
	if (profile->processor)
		lines[2] = table_text(t, "%s%s.", profile->processor, layout);
	if (!isnan(peak->bytes_per_s))
		lines[3] = table_text(t, "A node's peak is %.1f GB/s and %.1f Gflop/s.",
				      peak->bytes_per_s / 1e9, peak->flops_per_s / 1e9);
	for (size_t i = 0; i < ZEN_COUNT(lines); i++)
		if (lines[i])
			table_add_paragraph(t, &t->heading, "", lines[i]);
}

static void add_line(struct table *t, const struct profile *profile, const struct row *row,
		     unsigned depth)
{
	bool below_region = t->nr_lines && row_at(t, t->nr_lines - 1)->kind == ROW_REGION;

	table_add_line(
		t, (struct line){ view_name(&t->arena, profile, row), row, depth,
				  row->kind == ROW_JOB || (below_region && row->kind != ROW_REGION),
				  view_is_minor(profile, row) });
}

/* A lone node's line would repeat the total. */
static void add_lines(struct table *t, const struct profile *profile)
{
	const struct row *socket = profile->sockets.first;
	size_t nr_nodes = profile->nodes.count;
	bool sockets = nr_nodes <= NODES_WITH_SOCKETS && profile->sockets.count > nr_nodes;
	bool nodes = nr_nodes > 1 || profile->nodes_missing;

	profile_for_each_row(row, profile) {
		if (row->kind == ROW_RANK)
			add_line(t, profile,
				 memcpy(arena_array(&t->arena, 1, sizeof(*row)), row, sizeof(*row)),
				 row->depth);
		else if (row->kind != ROW_NODE || nodes)
			add_line(t, profile, row, row->kind == ROW_CHANNEL ? 1 : row->depth);
		if (row->kind == ROW_SOCKET && nodes)
			t->lines[t->nr_lines - 1].name =
				table_text(t, "%s %s", row->parent->name, row->name);
		for (; sockets && socket && socket->parent == row; socket = socket->next)
			add_line(t, profile, socket, nodes);
	}
}

/* Whether some line has a figure for @field. */
static bool is_known(const struct table *t, const struct profile *profile, enum field field)
{
	for_each_line(i, t)
		if (!isnan(field_value(profile, row_at(t, i), field)))
			return true;
	return false;
}

/* Whether @event has a total in some line, and not only the rate of an average node. */
static bool has_totals(const struct table *t, int event)
{
	for_each_line(i, t)
		if (row_count(row_at(t, i), event)->counted &&
		    !row_count(row_at(t, i), event)->per_node)
			return true;
	return false;
}

static bool ranks_differ(const struct table *t, const struct profile *profile)
{
	for_each_line(i, t)
		if (row_at(t, i)->kind == ROW_REGION &&
		    row_at(t, i)->nr_ranks != profile->total->nr_ranks)
			return true;
	return false;
}

/* Sockets, ranks and the like have only some events. @events is a mask. */
static bool can_have(const struct row *row, uint64_t events)
{
	bool whole = row->kind == ROW_REGION || row->kind == ROW_NODE || row->kind == ROW_JOB;

	for (int event = 0; !whole && events >> event; event++)
		if (events & BIT(event) && !row_count(row, event)->counted)
			return false;
	return true;
}

/* Returns a column that rests on @events, and is empty where it has no meaning; or NULL if all is.
 */
static struct column *add_column(struct table *t, const struct profile *profile, const char *title,
				 const char *unit, uint64_t events)
{
	bool qualified = false, any = false;
	struct column *column;

	for_each_line(i, t)
		any |= can_have(row_at(t, i), events);
	if (!any)
		return NULL;
	for (int event = 0; events >> event; event++)
		qualified |= events & BIT(event) && event_is_qualified(&profile->events[event]);
	column = table_add_column(t, table_text(t, "%s%s", title, qualified ? "*" : ""), unit);
	for_each_line(i, t)
		column->cells[i].text = can_have(row_at(t, i), events) ? NULL : "";
	return column;
}

static bool has_meaning(const struct row *row, enum field field, long double value)
{
	bool of_job = row->kind == ROW_JOB || row->kind == ROW_RANK;

	if (field == FIELD_CALLS || field == FIELD_RANKS || field == FIELD_PERCENT_OF_RUN ||
	    field == FIELD_EXACT)
		return row->kind == ROW_REGION || (of_job && !isnan(value));
	return field != FIELD_PERCENT_OF_PEAK ||
	       (row->kind != ROW_SOCKET && row->kind != ROW_CHANNEL);
}

/* Returns the events that it has shown. */
static uint64_t add_field(struct table *t, const struct profile *profile, enum field field)
{
	const struct field_info *info = &fields[field];
	struct column *column = NULL;

	if (field_is_counted(profile, field))
		column = add_column(t, profile, info->title, info->unit, info->events);
	if (!column)
		return 0;
	column->may_break = field == FIELD_DRAM_LOCAL_BYTES;
	for_each_line(i, t) {
		const struct row *row = row_at(t, i);
		long double value = field_value(profile, row, field);

		column->cells[i].value = info->scale ? value * info->scale : value;
		if (!has_meaning(row, field, value))
			column->cells[i].text = "";
	}
	table_format(t, column,
		     !info->scale || field == FIELD_EXACT ? 0
		     : strchr(info->unit, '%')		  ? 1
							  : 3);
	return info->events;
}

/* Each field that was counted, and says something that the others do not. */
static uint64_t add_fields(struct table *t, const struct profile *p)
{
	bool reads = has_totals(t, EVENT_DRAM_READ), writes = has_totals(t, EVENT_DRAM_WRITE);
	bool sum = p->events[EVENT_DRAM].counted, ratio = is_known(t, p, FIELD_L3_MISS_RATIO);
	bool calls = is_known(t, p, FIELD_CALLS), flop_rate = is_known(t, p, FIELD_GFLOP_PER_S);
	const struct {
		enum field field;
		bool wanted;
	} columns[] = {
		{ FIELD_CALLS, calls },
		{ FIELD_RANKS, ranks_differ(t, p) },
		{ FIELD_SECONDS, true },
		{ FIELD_PERCENT_OF_RUN, calls && is_known(t, p, FIELD_PERCENT_OF_RUN) },
		{ FIELD_DRAM_READ_BYTES, reads },
		{ FIELD_DRAM_WRITE_BYTES, writes },
		{ FIELD_DRAM_BYTES,
		  has_totals(t, EVENT_DRAM) && (!reads || !writes || p->view == VIEW_SOCKET) },
		{ FIELD_DRAM_READ_GB_PER_S, !reads || !sum },
		{ FIELD_DRAM_WRITE_GB_PER_S, !writes || !sum },
		{ FIELD_DRAM_GB_PER_S, true },
		{ FIELD_PERCENT_OF_PEAK, is_known(t, p, FIELD_PERCENT_OF_PEAK) },
		{ FIELD_L3_ACCESSES, !ratio },
		{ FIELD_L3_MISSES, !ratio },
		{ FIELD_L3_MISS_RATIO, ratio },
		{ FIELD_OWN_READ_BYTES, !reads && !is_known(t, p, FIELD_DRAM_BYTES) },
		{ FIELD_OWN_L3_MISSES, !is_known(t, p, FIELD_L3_MISSES) },
		{ FIELD_FLOPS, !flop_rate },
		{ FIELD_GFLOP_PER_S, flop_rate },
		{ FIELD_FLOPS_PER_BYTE, is_known(t, p, FIELD_FLOPS_PER_BYTE) },
		{ FIELD_EXACT, calls && is_known(t, p, FIELD_EXACT) },
	};
	uint64_t shown = 0;

	for (size_t i = 0; i < ZEN_COUNT(columns); i++)
		if (columns[i].wanted)
			shown |= add_field(t, p, columns[i].field);
	return shown;
}

/* One from -e. Returns its bit if it is shown. */
static uint64_t add_event(struct table *t, const struct profile *profile, int index)
{
	const struct event *event = &profile->events[index];
	bool rate = !has_totals(t, index);
	const char *unit =
		table_text(t, "%s%s", event->unit ? event->unit : "count", rate ? "/s" : "");
	struct column *column =
		event->counted ? add_column(t, profile, event->name, unit, BIT(index)) : NULL;

	if (!column)
		return 0;
	for_each_line(i, t) {
		const struct count *count = row_count(row_at(t, i), index);

		column->cells[i].value = rate ? count->rate : count->value;
	}
	table_format(t, column, rate ? 2 : 0);
	column->may_break = true;
	return BIT(index);
}

/* Adds @line's footnotes, and returns their numbers. */
static const char *note_line(struct table *t, const struct line *line)
{
	const struct row *row = line->source;
	const char *numbers = NULL;

	for (const struct note *note = row->notes.first; note; note = note->next) {
		/* The share that was measured is much the same in every row. */
		bool detail =
			note->detail && (note->flag != ZEN_FLAG_ESTIMATED || row->kind == ROW_JOB);
		const char *subject =
			detail ? table_text(t, "%s: %s", line->name, note->detail) : NULL;

		if (!note->of_event)
			table_add_footnote(t, NULL, NULL, subject, note->text)->line = line;
	}

	/* Ranks and intervals are too many to have notes. */
	zen_for_each_flag(flag, row->notes.first ? 0 : row->flags & ~FLAGS_OF_EVENTS)
		table_add_footnote(t, NULL, NULL, NULL, zen_flag_meaning(flag))->line = line;
	for (const struct paragraph *note = t->footnotes; note; note = note->next)
		if (note->line == line)
			numbers =
				numbers ? table_text(t, "%s,%s", numbers, note->mark) : note->mark;
	return numbers;
}

static void add_marks(struct table *t)
{
	struct column *marks = table_add_column(t, "", "");

	marks->left = marks->marks = true;
	for_each_line(i, t)
		marks->cells[i] = (struct cell){ note_line(t, &t->lines[i]), YELLOW, 0 };
	marks->unit = t->footnotes ? "note" : "";
}

/* What -e asked for comes last, and may go further down. Returns the events that are shown. */
static uint64_t add_columns(struct table *t, const struct profile *profile)
{
	bool by_time = profile->view == VIEW_TIME;
	struct column *column;
	uint64_t shown;

	if (by_time || profile->view == VIEW_RANK) {
		column = table_add_column(t, by_time ? "start" : "", by_time ? "s" : "rank");
		for_each_line(i, t)
			column->cells[i].text =
				by_time ? table_text(t, "%.3f", row_at(t, i)->start_ns / 1e9)
					: table_text(t, "%u", row_at(t, i)->number);
	}
	shown = add_fields(t, profile);
	if (by_time && profile->regions.count) {
		column = table_add_column(t, "leading", "region");
		column->left = true;
		for_each_line(i, t)
			if (row_at(t, i)->leader)
				column->cells[i].text =
					view_name(&t->arena, profile, row_at(t, i)->leader);
	}
	add_marks(t);
	for (enum field field = FIELD_DRAM_LOCAL_BYTES; field <= FIELD_DRAM_REMOTE_RATIO; field++)
		shown |= add_field(t, profile, field);
	for (int event = NR_QUANTITIES; event < profile->nr_events; event++)
		shown |= add_event(t, profile, event);
	return shown;
}

static void add_footnotes(struct table *t, const struct profile *profile, uint64_t shown,
			  size_t nr_minor)
{
	for (int event = 0; shown >> event; event++)
		if (shown & BIT(event))
			view_note_event(t, &profile->events[event]);
	view_note_job(t, &profile->notes, nr_minor);
	for_each_line(i, t)
		if (row_at(t, i)->kind == ROW_REGION &&
		    field_value(profile, row_at(t, i), FIELD_EXACT) < VIEW_EXACT)
			table_add_footnote(
				t, "-", NULL, NULL,
				"Bytes not counted exactly were shared out. Try more --overhead, longer regions or an idle node.");
}

struct table view_of_run(const struct profile *profile, bool all)
{
	struct table table = { 0 };
	size_t nr_minor;

	if (profile->view == VIEW_TIME)
		table.names_title = "node";
	else if (profile->view != VIEW_SOCKET && profile->regions.count)
		table.names_title = profile->view == VIEW_FLAT ? "region (self)" : "region";
	add_heading(&table, profile);
	add_lines(&table, profile);
	if (!table.nr_lines) {
		table_add_footnote(
			&table, "-", NULL, NULL,
			"These files have no such rows. Record the job with this release's run.");
		view_note_job(&table, &profile->notes, 0);
		return table;
	}
	nr_minor = table_prune(&table, all);
	add_footnotes(&table, profile, add_columns(&table, profile), nr_minor);
	return table;
}
