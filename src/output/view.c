// SPDX-License-Identifier: BSD-3-Clause
#include "output/view.h"

#include <string.h>

#include "base/text.h"

#define MINOR_SHARE 0.01
#define FEW_REGIONS 50 /* up to this many, all that the user marked or named are shown */
#define LONG_NAME 48
#define MOST_ALIKE 10 /* notes on the job with one flag, such as a file each */

bool view_is_minor(const struct profile *profile, const struct row *row)
{
	long double bytes;

	row = row->kind == ROW_RANK ? row->parent : row;
	bytes = row_count(row, EVENT_DRAM)->value;
	return row->kind == ROW_REGION &&
	       (row->automatic || profile->regions.count > FEW_REGIONS) &&
	       !(row->flags & ZEN_FLAG_MISMATCHED) && row->ns < MINOR_SHARE * profile->total->ns &&
	       !(bytes > 0 && bytes >= MINOR_SHARE * row_count(profile->total, EVENT_DRAM)->value);
}

/* Each outermost <...> becomes <>. If they do not pair up, as in operator<, the name stays. */
static const char *without_arguments(struct arena *arena, const char *name)
{
	char *brief = arena_array(arena, strlen(name) + 1, 1), *end = brief;
	int depth = 0;

	for (const char *c = name; *c && depth >= 0; c++) {
		depth -= *c == '>';
		if (!depth)
			*end++ = *c;
		depth += *c == '<';
	}
	return depth ? name : brief;
}

const char *view_name(struct arena *arena, const struct profile *profile, const struct row *row)
{
	if ((row->kind == ROW_RANK ? row->parent : row)->kind != ROW_JOB)
		return strlen(row->name) > LONG_NAME ? without_arguments(arena, row->name)
						     : row->name;
	if (!profile->whole_run)
		return "all regions";
	return profile->job_nodes ? "recorded part" : "whole run";
}

const char *view_size(struct table *table, const struct profile *profile)
{
	unsigned ranks = profile->total->nr_ranks, nodes = profile->total->nr_nodes;
	const char *text = table_text(table, "%u rank%s", ranks, plural(ranks));

	if (profile->threads)
		text = table_text(table, "%s of %u thread%s", text, profile->threads,
				  plural(profile->threads));
	if (profile->job_nodes)
		return table_text(table, "%s on %u of the job's %u nodes", text, nodes,
				  profile->job_nodes);
	return profile->total->pooled
		       ? text
		       : table_text(table, "%s on %u node%s", text, nodes, plural(nodes));
}

void view_note_event(struct table *table, const struct event *event)
{
	static const char *const leads[] = { "Unconfirmed", "Only an estimate",
					     "Of part of the node only" };
	const char *const reasons[] = { event->unconfirmed, event->approximate, event->scope };

	for (size_t i = 0; i < ZEN_COUNT(leads); i++) {
		char *rest = table_text(table, "%s", reasons[i] ? reasons[i] : ""), *line;

		while ((line = strtok_r(rest, "\n", &rest)))
			table_add_footnote(table, "*", leads[i], event->label, line);
	}
}

void view_note_job(struct table *table, const struct note_list *notes, size_t nr_minor)
{
	static const unsigned in_order[] = { ZEN_FLAG_IMBALANCE,
					     ~(unsigned)(ZEN_FLAG_IMBALANCE | ZEN_FLAG_HINT),
					     ZEN_FLAG_HINT };
	size_t seen[ZEN_NR_FLAGS] = { 0 }, more = 0;

	for (size_t i = 0; i < ZEN_COUNT(in_order); i++) {
		for (const struct note *note = notes->first; note; note = note->next) {
			if (!(note->flag & in_order[i]))
				continue;
			if (seen[__builtin_ctz(note->flag)]++ < MOST_ALIKE)
				table_add_footnote(table, "-", NULL, note->detail, note->text);
			else
				more++;
		}
	}
	if (more)
		table_add_footnote(table, "-", NULL, NULL,
				   table_text(table, "--json gives %zu more such note%s.", more,
					      plural(more)));
	if (nr_minor)
		table_add_footnote(
			table, "-", NULL, NULL,
			table_text(
				table,
				"--csv and --json have %zu more row%s, each under 1%% of the time and bytes.",
				nr_minor, plural(nr_minor)));
}
