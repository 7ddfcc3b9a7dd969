// SPDX-License-Identifier: BSD-3-Clause
#include "profile/run_directory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "util/util.h"
#include "profile/hl_directory.h"
#include "profile/run_node.h"

#define RUN_FORMAT "papi_amd_uncore run"
#define RUN_VERSION 1

/* Points to draw: of one trace, and of all together. */
#define FEWEST_POINTS 16
#define MOST_POINTS 1024
#define ALL_POINTS 32768

struct run {
	struct sheet *sheet;
	const char *directory;
	struct paths rank_paths;
	struct run_rank *rank;
	size_t ranks, files;
	struct paths timeline_paths;
	struct timeline *timeline;
	struct run_nodes nodes;
	bool unplaced;	     /* some rank's node is not known */
	bool stray_timeline; /* nor some timeline's */
	bool wraps_launcher;
};

static void note_missing(struct run *run, uint64_t first, uint64_t end)
{
	unsigned long long a = first, b = end - 1;

	if (first >= end)
		return;
	run->unplaced = true;
	notes_append(&run->sheet->notes, "missing",
		     a == b ? text_new("%s/ranks/%llu is missing.", run->directory, a)
			    : text_new("%s/ranks/%llu to %llu are missing.", run->directory, a, b),
		     NULL);
}

static void read_ranks(struct run *run, uint64_t expected)
{
	uint64_t next = 0, number;

	run->rank = or_die(calloc(run->rank_paths.count + 1, sizeof(*run->rank)));
	for (size_t i = 0; i < run->rank_paths.count; i++) {
		const char *path = run->rank_paths.path[i];
		struct run_rank *rank = &run->rank[run->ranks];

		if (!zen_parse_number(strrchr(path, '/') + 1, &number))
			continue;
		note_missing(run, next, number);
		next = number + 1;
		run_rank_read(rank, run->sheet, path, run->ranks++ ? rank - 1 : NULL);
		run->files += rank->files.count;
		run->wraps_launcher |= rank->wraps_launcher;
		run->unplaced |= !rank->host;
		if (rank->host)
			run_nodes_add_rank(&run->nodes, rank);
	}
	note_missing(run, next, expected);
}

static void read_timelines(struct run *run)
{
	size_t count = run->timeline_paths.count;
	size_t points = MAX(MIN(ALL_POINTS / (count + 1), MOST_POINTS), FEWEST_POINTS);

	run->timeline = or_die(calloc(count + 1, sizeof(*run->timeline)));
	for (size_t i = 0; i < count; i++) {
		struct timeline *timeline = &run->timeline[i];

		timeline_read(timeline, run->sheet, run->timeline_paths.path[i], points / 2 * 2);
		run->stray_timeline |= !timeline->host;
		if (timeline->host)
			run_nodes_add_timeline(&run->nodes, timeline);
	}
}

static const char *why_no_file(const struct run_rank *rank)
{
	if (!rank->ended)
		return "it was killed, or still runs";
	return rank->status ? "it failed" : "it marked no region, or left one open";
}

static void tally_node(struct run *run, struct tally *tally, const struct run_node *node)
{
	if (run->unplaced || !node->first)
		tally_lose(tally);
	if (run_node_had_waves(node))
		tally_had_waves(tally);
	for (const struct run_rank *rank = node->first; rank; rank = rank->next) {
		tally_rank(tally, &(struct rank_files){ rank->files.path, rank->files.count,
							rank->described, &rank->usage });
		if (rank->files.count)
			continue;
		tally_lose(tally);
		notes_append(&run->sheet->notes, "missing",
			     text_new("%s has no file from PAPI_hl: %s.", rank->directory,
				      why_no_file(rank)),
			     NULL);
	}
	sheet_row_free(tally_end_node(tally, NULL, false));
}

/* Only the timeline saw these doubts, but the regions read the same counters. */
static void inherit_causes(struct sum *region, const struct sum *run)
{
	region->causes |= run->causes & LASTING_CAUSES;

	/* :time=running is a mean, in which a counter that never ran looks like a short wait. */
	if (run->causes & ZEN_NO_TURN && region->measured < 1)
		sum_forget(region, REMARK_NO_TURN);
}

static bool read_regions(struct run *run, unsigned per_node, struct zen_error *err)
{
	struct sheet *sheet = run->sheet;
	struct tally *tally = tally_new(sheet);
	struct sheet_rows nodes = { 0 };

	if (!run->files) {
		sheet_note_once(sheet, "no_regions",
				text_new("There are no regions. PAPI_hl records those between "
					 "PAPI_hl_region_begin() and PAPI_hl_region_end(), if the "
					 "program ends them all and exits."));
	} else if (run->wraps_launcher && run->ranks == 1) {
		hl_files_tally(tally, sheet, &run->rank->files, run->rank->described, per_node,
			       &nodes);
		sheet_rows_free(&nodes);
	} else {
		for (size_t i = 0; i < run->nodes.count; i++)
			tally_node(run, tally, &run->nodes.node[i]);
		if (run->unplaced) /* it may have had a node to itself */
			tally_node(run, tally, &(struct run_node){ 0 });
	}
	if (!tally_finish(tally, err))
		return false;

	for (struct sheet_row *row = sheet->regions.first; row; row = row->next)
		for (int slot = 0; slot < SLOTS; slot++)
			inherit_causes(&row->sum[slot], &sheet->total->sum[slot]);
	return true;
}

static void note_launch(const struct run *run, unsigned per_node)
{
	const struct run_rank *failed = NULL, *unended = NULL;
	size_t failures = 0, without_end = 0;

	for (const struct run_rank *rank = run->rank; rank < run->rank + run->ranks; rank++) {
		if (rank->status && !failures++)
			failed = rank;
		if (rank->host && !rank->ended && !without_end++)
			unended = rank;
	}
	if (unended)
		sheet_note_once(run->sheet, "unfinished",
				text_new("%zu of %zu ranks did not finish; rank %s was killed, or "
					 "still runs.",
					 without_end, run->ranks,
					 strrchr(unended->directory, '/') + 1));
	if (failed)
		sheet_note_once(run->sheet, "failed",
				text_new("%zu of %zu ranks failed; rank %s ended with status %d.",
					 failures, run->ranks, strrchr(failed->directory, '/') + 1,
					 failed->status));
	if (run->wraps_launcher)
		sheet_note_once(
			run->sheet, "wraps_launcher",
			text_new("The launcher ran inside `run`, so the total is of one node, "
				 "and the ranks' nodes were not recorded. Put the launcher "
				 "first."));
	else if (per_node)
		sheet_note_once(run->sheet, "no_ranks",
				text_new("--ranks-per-node is not used: `run` recorded each rank's "
					 "node."));
}

static char *command_of(const json_t *words)
{
	char text[1024] = "";

	for (size_t i = 0; i < json_array_size(words); i++) {
		const char *word = json_string_value(json_array_get(words, i));

		if (!word || strlen(text) + strlen(word) + sizeof("  ...") > sizeof(text))
			return text_new("%s ...", text);
		zen_append(text, sizeof(text), "%s%s", i ? " " : "", word);
	}
	return *text ? text_new("%s", text) : NULL;
}

bool run_directory_read(struct sheet *sheet, const char *directory, unsigned per_node,
			struct zen_error *err)
{
	struct run run = { .sheet = sheet, .directory = directory };
	char *path = text_new("%s/run.json", directory);
	json_t *launch = input_document(path, RUN_FORMAT, RUN_VERSION, err);
	json_int_t expected = json_integer_value(json_object_get(launch, "ranks"));
	bool fine;

	free(path);
	if (!launch)
		return false;
	sheet->whole_run = true;
	sheet->command = command_of(json_object_get(launch, "command"));
	json_decref(launch);

	run.rank_paths = paths_find(directory, "ranks/[0-9]*");
	run.timeline_paths = paths_find(directory, "nodes/*.jsonl");
	run_nodes_open(&run.nodes, sheet, run.rank_paths.count + run.timeline_paths.count);
	read_ranks(&run, expected > 0 ? (uint64_t)expected : 0);
	read_timelines(&run);
	run_nodes_finish(&run.nodes, run.unplaced, run.stray_timeline);
	note_launch(&run, per_node);
	fine = run.nodes.count ? read_regions(&run, per_node, err)
			       : !zen_fail(err, ZEN_EABSENT,
					   "%s holds no rank or node that can be read", directory);

	while (run.ranks)
		run_rank_free(&run.rank[--run.ranks]);
	free(run.rank);
	for (size_t i = 0; i < run.timeline_paths.count; i++)
		timeline_free(&run.timeline[i]);
	free(run.timeline);
	run_nodes_close(&run.nodes);
	paths_free(&run.timeline_paths);
	paths_free(&run.rank_paths);
	return fine;
}
