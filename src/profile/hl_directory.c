// SPDX-License-Identifier: BSD-3-Clause
#include "profile/hl_directory.h"

#include <stdlib.h>
#include <string.h>

#include "util/util.h"

/* With no launcher, PAPI_hl draws a number below a million. A job's files have no gap this wide. */
#define WIDEST_GAP 1024

/* As papi_hl.c names its file, and renames a directory that is in its way. */
#define OWN_NAME "(^|/)rank_[0-9]{6,9}\\.json$"
#define OWN_DIRECTORY "(^|/)papi_hl_output(-[0-9]{8}-[0-9]{6})?/[^/]*$"

struct placer {
	struct hl_import *import;
	struct rows *nodes;
	unsigned long per_node;
	unsigned long next; /* the rank after the last that was placed */
};

struct paths hl_files_find(struct profile *profile, const char *directory, const char *pattern)
{
	struct paths files = paths_find(directory, pattern);

	paths_keep(&files, OWN_NAME, profile);
	if (strchr(pattern, '/'))
		paths_keep(&files, OWN_DIRECTORY, profile);
	return files;
}

static unsigned long rank_of(const char *path)
{
	return strtoul(strrchr(path, '_') + 1, NULL, 10);
}

/* How many files from @first on are of its rank, as when a script launched twice. */
static size_t files_of_rank(const struct paths *files, size_t first)
{
	size_t end = first + 1;

	while (end < files->count && rank_of(files->path[end]) == rank_of(files->path[first]))
		end++;
	return end - first;
}

bool hl_files_are_of_launch(const struct paths *files)
{
	size_t second = files->count ? files_of_rank(files, 0) : 0;

	return second < files->count && rank_of(files->path[second]) < WIDEST_GAP;
}

static void end_nodes(struct placer *p, unsigned long first, unsigned long last, bool pooled)
{
	char *name = first == last ? text_new("node %lu", first)
				   : text_new("nodes %lu to %lu", first, last);

	hl_import_end_node(p->import, rows_append(p->nodes, row_new(ROW_NODE, NULL, name)), pooled,
			   false);
	free(name);
}

static unsigned long node_of(const struct placer *p, unsigned long rank)
{
	return p->per_node ? rank / p->per_node : 0;
}

/* Ends the nodes before @rank's, and tells each node of the ranks that it lacks up to @rank. */
static void move_to(struct placer *p, unsigned long rank)
{
	unsigned long node = node_of(p, rank), present = p->next ? node_of(p, p->next - 1) : 0;

	if (node > present) {
		if (p->next < (present + 1) * p->per_node)
			hl_import_lose(p->import);
		end_nodes(p, present, present, false);
		if (node > present + 1) {
			hl_import_lose(p->import);
			end_nodes(p, present + 1, node - 1, false);
		}
		p->next = node * p->per_node;
	}
	if (rank > p->next)
		hl_import_lose(p->import);
	p->next = rank + 1;
}

static void note_missing(struct profile *profile, unsigned long first, unsigned long last)
{
	char *files = first == last
			      ? text_new("rank_%06lu.json is", first)
			      : text_new("rank_%06lu.json to rank_%06lu.json are", first, last);

	profile_note(profile, ZEN_FLAG_MISSING,
		     "%s missing. PAPI_hl writes no file for a rank that is killed, marks no "
		     "region or leaves one open.",
		     files);
	free(files);
}

void hl_files_import(struct hl_import *import, struct profile *profile, const struct paths *files,
		     const json_t *described, unsigned per_node, struct rows *nodes)
{
	bool drawn = rank_of(files->path[0]) >= WIDEST_GAP;
	struct placer p = { import, nodes, drawn && per_node < files->count ? 0 : per_node, 0 };

	for (size_t i = 0, count; i < files->count; i += count) {
		unsigned long rank = drawn ? p.next : rank_of(files->path[i]);

		count = files_of_rank(files, i);
		if (rank >= p.next + WIDEST_GAP) {
			profile_note(profile, ZEN_FLAG_MISSING,
				     "%s is left out: by its number, it is of another run.",
				     files->path[i]);
			continue;
		}
		if (rank > p.next)
			note_missing(profile, p.next, rank - 1);
		move_to(&p, rank);
		hl_import_rank(import, &(struct hl_rank){ (unsigned)rank, files->path + i, count,
							  described, NULL });
	}
	end_nodes(&p, node_of(&p, p.next - 1), node_of(&p, p.next - 1), !p.per_node && p.next > 1);
	if (!drawn && p.per_node && p.next % p.per_node)
		profile_note(profile, ZEN_FLAG_MISSING,
			     "The last file is rank %lu's, which does not fill a node. Any ranks "
			     "after it are missing from these figures.",
			     p.next - 1);
}

bool hl_directory_read(struct profile *profile, const struct paths *files, unsigned per_node,
		       struct zen_error *err)
{
	struct hl_import *import;

	if (files->count > 1 && rank_of(files->path[0]) >= WIDEST_GAP && per_node < files->count)
		return !zen_fail(err, ZEN_ESYSTEM,
				 "%s and %s may be of different runs, since PAPI_hl knew no "
				 "launcher and numbered them at random; give each file a directory "
				 "of its own, or --ranks-per-node %zu if all are of one job on one "
				 "node",
				 files->path[0], strrchr(files->path[1], '/') + 1, files->count);
	import = hl_import_new(profile);
	hl_files_import(import, profile, files, NULL, per_node, &profile->nodes);
	if (!hl_import_finish(import, err))
		return false;
	if (!profile->regions.count) {
		const struct note *note = profile->notes.last;

		return !zen_fail(err, ZEN_EABSENT, "no rank's regions can be read%s%s",
				 note ? ": " : "", note ? note->text : "");
	}

	for_each_row(node, &profile->nodes)
		row_add_node(profile->total, node);
	if (profile->total->pooled)
		rows_free(&profile->nodes);
	profile_note(profile, ZEN_FLAG_HINT,
		     "These are PAPI_hl's files alone, so the total is of the marked regions, and "
		     "unconfirmed events are not marked as such. A job under `papi_amd_uncore run` "
		     "records both.");
	return true;
}
