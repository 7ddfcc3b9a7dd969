// SPDX-License-Identifier: BSD-3-Clause
#include "profile/run_directory.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"
#include "counting/cause.h"
#include "profile/hl_directory.h"
#include "profile/regions.h"
#include "profile/run_node.h"
#include "util/util.h"

#define RUN_FORMAT "papi_amd_uncore run"
#define RUN_VERSION 2

/* Intervals to draw: of one timeline, and of all together. */
#define FEWEST_INTERVALS 16
#define MOST_INTERVALS 1024
#define ALL_INTERVALS 32768

/* A part is more than its whole if it passes it by this share, and by a million. */
#define EXCEEDS 1.05L

struct run {
	struct profile *profile;
	const char *directory;
	json_t *facts; /* run.json, or NULL */
	struct run_launch launch;
	struct paths rank_paths, timeline_paths;
	struct run_rank *ranks;
	struct run_timeline *timelines;
	struct run_nodes nodes;
	bool has_hl_files, wraps_launcher;
	bool stray_rank, stray_timeline; /* whose node is not known */
};

static void note_missing(struct run *run, unsigned first, unsigned end)
{
	if (first >= end)
		return;
	run->stray_rank = true;
	if (first == end - 1)
		profile_note(run->profile, ZEN_FLAG_MISSING, "%s/ranks/%u is missing.",
			     run->directory, first);
	else
		profile_note(run->profile, ZEN_FLAG_MISSING, "%s/ranks/%u to %u are missing.",
			     run->directory, first, end - 1);
}

static void read_ranks(struct run *run)
{
	unsigned next = 0, expected = member_count(run->facts, "ranks");

	run->ranks = or_die(calloc(run->rank_paths.count + 1, sizeof(*run->ranks)));
	for (size_t i = 0; i < run->rank_paths.count; i++) {
		const char *path = run->rank_paths.path[i];
		struct run_rank *rank = &run->ranks[i];

		if (expected && strtoul(strrchr(path, '/') + 1, NULL, 10) >= expected) {
			profile_note(
				run->profile, ZEN_FLAG_MISSING,
				"%s is left out: the job had %u ranks, so it is of another run.",
				path, expected);
			continue;
		}
		run_rank_read(rank, run->profile, path, &run->launch, i ? rank - 1 : NULL);
		note_missing(run, next, rank->number);
		next = rank->number + 1;
		run->has_hl_files |= rank->files.count > 0;
		run->wraps_launcher |= rank->wraps_launcher;
		run->stray_rank |= !rank->start;
		run->profile->threads = MAX(run->profile->threads, rank->usage.omp_threads);
		run->profile->threads_allowed =
			MAX(run->profile->threads_allowed, rank->threads_allowed);
		if (rank->start)
			run_nodes_add_rank(&run->nodes, rank);
		if (rank->start && !run->facts) {
			run->facts = json_incref(rank->start);
			expected = member_count(run->facts, "ranks");
		}
	}
	note_missing(run, next, expected);
}

/* One that is lost is still named by the regions beside it. */
static struct paths find_timelines(struct profile *profile, const char *directory)
{
	struct paths paths = paths_find(directory, "nodes/*.jsonl");
	struct paths regions = paths_find(directory, "nodes/*.regions");

	paths.path =
		or_die(reallocarray(paths.path, paths.count + regions.count + 1, sizeof(char *)));
	for (size_t i = 0; i < regions.count; i++) {
		const char *path = regions.path[i];
		char *timeline = text_new("%.*s.jsonl", (int)(strrchr(path, '.') - path), path);

		if (access(timeline, F_OK) && fnmatch("*.0.jsonl", timeline, 0) == 0)
			paths.path[paths.count++] = timeline;
		else
			free(timeline);
	}
	paths_free(&regions);
	paths_keep(&paths, "\\.[0-9]+\\.jsonl$", profile);
	return paths;
}

static void read_timelines(struct run *run)
{
	size_t count = run->timeline_paths.count;
	size_t most =
		MAX(MIN(ALL_INTERVALS / (count + 1), MOST_INTERVALS), FEWEST_INTERVALS) / 2 * 2;

	run->timelines = or_die(calloc(count + 1, sizeof(*run->timelines)));
	for (size_t i = 0; i < count; i++) {
		struct run_timeline *timeline = &run->timelines[i];

		run_timeline_read(timeline, run->profile, run->timeline_paths.path[i], &run->launch,
				  run->profile->view == VIEW_TIME ? 0 : most);
		if (timeline->start)
			run_nodes_add_timeline(&run->nodes, timeline, !run->stray_rank);
	}
	for (struct run_timeline *t = run->timelines; t < run->timelines + count; t++)
		if (!t->start && !t->foreign && !run_nodes_adopt_timeline(&run->nodes, t))
			run->stray_timeline = true;
}

static const char *why_no_file(const struct run_rank *rank)
{
	if (!rank->ended)
		return "it was killed, or still runs";
	return rank->status ? "it failed" : "it marked no region, or left one open";
}

static void import_node(struct run *run, struct hl_import *import, const struct run_node *node)
{
	struct row *all = row_new(ROW_NODE, NULL, "");

	if (run->stray_rank || !node->first)
		hl_import_lose(import);
	for (const struct run_rank *rank = node->first; rank; rank = rank->next) {
		hl_import_rank(import,
			       &(struct hl_rank){ rank->number, rank->files.path, rank->files.count,
						  json_object_get(rank->start, "events"),
						  &rank->usage });
		if (rank->files.count)
			continue;
		hl_import_lose(import);
		profile_note(run->profile, ZEN_FLAG_MISSING, "%s has no file from PAPI_hl: %s.",
			     rank->directory, why_no_file(rank));
	}
	hl_import_end_node(import, all, false, run_node_ran_in_turn(node));
	row_free(all);
}

/* Only the timeline saw these causes, but the regions read the same counters. */
static void inherit_causes(struct count *region, const struct count *run)
{
	region->causes |= lasting_causes(run->causes);

	/* :time=running is a mean, in which a counter that never ran looks like a short wait. */
	if (run->causes & ZEN_NO_TURN && count_share(region) < 1)
		count_forget(region, REASON_NO_TURN);
}

/* Version 1 has PAPI_hl's own files. */
static bool import_regions(struct run *run, unsigned per_node, struct zen_error *err)
{
	struct profile *profile = run->profile;
	struct hl_import *import = hl_import_new(profile);
	struct rows nodes = { 0 };

	if (run->wraps_launcher && run->rank_paths.count == 1) {
		hl_files_import(import, profile, &run->ranks->files,
				json_object_get(run->ranks->start, "events"), per_node, &nodes);
		rows_free(&nodes);
	} else {
		for (size_t i = 0; i < run->nodes.count; i++)
			import_node(run, import, &run->nodes.nodes[i]);
		if (run->stray_rank) /* it may have had a node to itself */
			import_node(run, import, &(struct run_node){ 0 });
	}
	if (!hl_import_finish(import, err))
		return false;
	for_each_row(row, &profile->regions)
		for (int i = 0; i < row->nr_counts; i++)
			inherit_causes(&row->counts[i], row_count(profile->total, i));
	return true;
}

static void forget_what_parts_exceed(const struct run *run)
{
	struct row *total = run->profile->total;

	if (total->reasons & REASON_CUT || run->wraps_launcher)
		return;
	for (const struct row *part = total->first_child; part; part = part->sibling)
		for (int i = 0; i < total->nr_counts; i++)
			if (row_count(part, i)->value > EXCEEDS * total->counts[i].value + 1e6L)
				count_forget(&total->counts[i], REASON_PART_EXCEEDS);
}

/* One node is never called the whole job. */
static void check_all_nodes_are_known(const struct run *run)
{
	struct profile *profile = run->profile;
	unsigned given = member_count(run->facts, "scheduler_nodes");

	if (member_count(run->facts, "ranks") <= 1 && given > profile->nodes.count) {
		profile->job_nodes = given;
		row_forget(profile->total, REASON_OTHER_NODES);
		for_each_row(row, &profile->regions)
			row->reasons |= REASON_OTHER_NODES;
		profile_note(profile, ZEN_FLAG_NODES_UNKNOWN,
			     "These figures are of %zu of the job's %u nodes. If a launcher ran "
			     "inside `run`, put it first: srun papi_amd_uncore run -- ./app",
			     profile->nodes.count, given);
	} else if (run->wraps_launcher) {
		profile_note(profile, ZEN_FLAG_NODES_UNKNOWN,
			     "The launcher ran inside `run`, so the total is of one node, and the "
			     "ranks' nodes were not recorded. Put the launcher first.");
	}
	if (run->stray_rank || run->stray_timeline)
		row_forget(profile->total, REASON_LOST);
	profile->nodes_missing = run->stray_rank || run->stray_timeline || profile->job_nodes;
}

static void note_ends(const struct run *run)
{
	const struct run_rank *failed = NULL, *unended = NULL;
	size_t count = run->rank_paths.count, failures = 0, without_end = 0;

	for (const struct run_rank *rank = run->ranks; rank < run->ranks + count; rank++) {
		if (rank->status && !failures++)
			failed = rank;
		if (rank->start && !rank->ended && !without_end++)
			unended = rank;
	}
	if (unended)
		profile_note(run->profile, ZEN_FLAG_CUT,
			     "%zu of %zu ranks did not finish; rank %u was killed, or still runs.",
			     without_end, count, unended->number);
	if (failed)
		profile_note(run->profile, ZEN_FLAG_FAILED,
			     "%zu of %zu ranks failed; rank %u ended with status %d.", failures,
			     count, failed->number, failed->status);
	run->profile->unfinished = unended || failed || run->stray_rank;
}

static void take_facts(const struct run *run)
{
	const json_t *first = run->timelines->start, *word;
	struct profile *profile = run->profile;
	const char *program = member_text(run->facts, "program");
	char text[1024] = "";
	bool cut = false;
	size_t i;

	profile->command_hash = zen_hash(ZEN_HASH_START, program, program ? strlen(program) : 0);
	json_array_foreach(json_object_get(run->facts, "command"), i, word) {
		const char *s = json_is_string(word) ? json_string_value(word) : "?";

		profile->command_hash = zen_hash(profile->command_hash, s, strlen(s) + 1);
		cut |= strlen(text) + strlen(s) + sizeof("  ...") > sizeof(text);
		if (!cut)
			zen_append(text, sizeof(text), "%s%s", i ? " " : "", s);
	}
	zen_append(text, sizeof(text), "%s", cut ? " ..." : "");
	text_keep_first(&profile->command, text);
	profile->started =
		(double)(member_number(json_object_get(run->facts, "unix_ns") ? run->facts : first,
				       "unix_ns") /
			 1e9L);
	text_keep_first(&profile->launch, run->launch.id);
	if (json_is_true(json_object_get(run->facts, "modelled")))
		profile->modelled = text_new("These counts are modelled, and not the hardware's.");
}

/* Samples name their regions by path. */
static void move_intervals(struct run *run)
{
	const struct rows *regions = &run->profile->regions;
	struct row **by_number = or_die(calloc(regions->count + 1, sizeof(struct row *)));
	char **paths = or_die(calloc(regions->count + 1, sizeof(char *)));
	json_t *numbers = or_die(json_object());

	for_each_row(row, regions) {
		by_number[row->number] = row;
		paths[row->number] =
			text_new("%s%s%s", row->parent ? paths[row->parent->number] : "",
				 row->parent ? "/" : "", row->name);
		json_object_set_new(numbers, paths[row->number], json_integer(row->number));
	}
	for (size_t i = 0; i < run->nodes.count; i++)
		run_node_move_intervals(run->profile, &run->nodes.nodes[i], numbers, by_number);
	for (size_t i = 0; i < regions->count; i++)
		free(paths[i]);
	free(paths);
	free(by_number);
	json_decref(numbers);
}

static void add_up_nodes(struct run *run)
{
	unsigned ranks = MAX(member_count(run->facts, "ranks"), (unsigned)run->rank_paths.count);
	bool all_placed = !run->stray_rank && !run->stray_timeline;
	struct regions_reader regions;

	regions_open(&regions, run->profile, &run->timeline_paths, &run->launch);
	for (size_t i = 0; i < run->nodes.count; i++)
		all_placed &= run_node_add_up(run->profile, &run->nodes.nodes[i], &regions,
					      run->stray_rank);
	regions_finish(&regions, ranks, all_placed);

	/* The regions' files may account for all of the ranks, whichever other files are lost. */
	if (regions.expected && !regions.lost && regions.nr_ranks >= ranks)
		run->stray_rank = run->stray_timeline = false;
	regions_close(&regions);
}

static bool add_up(struct run *run, unsigned per_node, struct zen_error *err)
{
	struct profile *profile = run->profile;

	profile->version = run->launch.in_every_file ? RUN_VERSION : 1;
	take_facts(run);
	add_up_nodes(run);
	check_all_nodes_are_known(run);
	note_ends(run);
	if (per_node && !run->wraps_launcher)
		profile_note(profile, ZEN_FLAG_HINT,
			     "--ranks-per-node is not used: `run` recorded each rank's node.");
	if (run->has_hl_files && !import_regions(run, per_node, err))
		return false;
	forget_what_parts_exceed(run);
	move_intervals(run);
	if (!profile->regions.count && !(profile->total->reasons & REASON_LOST))
		profile_note(profile, ZEN_FLAG_HINT,
			     "There are no regions. Mark some with PAPI_hl_region_begin() and "
			     "PAPI_hl_region_end(), or give `run` --functions.");
	return true;
}

bool run_directory_read(struct profile *profile, const char *directory, unsigned per_node,
			struct zen_error *err)
{
	struct run run = { .profile = profile, .directory = directory };
	char *path = text_new("%s/run.json", directory);
	bool fine;

	run.facts = input_document(path, RUN_FORMAT, RUN_VERSION, err);
	free(path);
	if (!run.facts && err->status == ZEN_EUNKNOWN)
		return false;
	if (!run.facts)
		profile_note(profile, ZEN_FLAG_MISSING, "%s, so the command is not known.",
			     err->text);
	text_keep_first(&run.launch.id, member_text(run.facts, "launch"));
	run.launch.known = run.facts;
	run.launch.in_every_file = member_number(run.facts, "version") >= 2;
	profile->whole_run = true;

	run.rank_paths = paths_find(directory, "ranks/[0-9]*");
	paths_keep(&run.rank_paths, "/(0|[1-9][0-9]{0,8})$", profile);
	run.timeline_paths = find_timelines(profile, directory);
	run_nodes_open(&run.nodes, profile, run.rank_paths.count + run.timeline_paths.count);
	read_ranks(&run);
	read_timelines(&run);
	fine = run.nodes.count ? add_up(&run, per_node, err)
			       : !zen_fail(err, ZEN_EABSENT,
					   "%s holds no rank or node that can be read", directory);

	for (size_t i = 0; i < run.rank_paths.count; i++)
		run_rank_free(&run.ranks[i]);
	for (size_t i = 0; i < run.timeline_paths.count; i++)
		run_timeline_free(&run.timelines[i]);
	free(run.ranks);
	free(run.timelines);
	run_nodes_close(&run.nodes);
	paths_free(&run.timeline_paths);
	paths_free(&run.rank_paths);
	json_decref(run.facts);
	free(run.launch.id);
	return fine;
}
