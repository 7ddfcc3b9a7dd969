// SPDX-License-Identifier: BSD-3-Clause
#include "profile/hl_directory.h"

#include <stdlib.h>
#include <string.h>

/* Without a launcher, PAPI_hl draws a number below a million. A job's files begin lower than this.
 */
#define DRAWN_FROM 1024

struct placer {
	struct tally *tally;
	struct sheet_rows *nodes;
	unsigned long per_node;
	unsigned long next; /* the rank after the last that was placed */
};

/* Whether @path is named as PAPI_hl names its files, and not as someone's copy of one. */
static bool rank_of(const char *path, unsigned long *rank)
{
	const char *number = strrchr(path, '/') + strlen("/rank_");
	size_t digits = strspn(number, "0123456789");

	*rank = strtoul(number, NULL, 10);
	return digits && digits <= 9 && strcmp(number + digits, ".json") == 0;
}

/* How many files from @first on are of its rank, as when a script launched twice. */
static size_t files_of_rank(const struct paths *files, size_t first)
{
	const char *name = strrchr(files->path[first], '/');
	size_t end = first + 1;

	while (end < files->count && strcmp(strrchr(files->path[end], '/'), name) == 0)
		end++;
	return end - first;
}

bool hl_files_are_of_launch(const struct paths *files)
{
	unsigned long rank;
	size_t ranks = 0;

	for (size_t i = 0; i < files->count; i += files_of_rank(files, i))
		ranks += rank_of(files->path[i], &rank) && rank < DRAWN_FROM;
	return ranks > 1;
}

static void end_nodes(struct placer *p, unsigned long first, unsigned long last)
{
	char *name = first == last ? text_new("node %lu", first)
				   : text_new("nodes %lu to %lu", first, last);

	sheet_append(p->nodes, tally_end_node(p->tally, name, false));
}

/* Ends the nodes before @rank's, and tells each node of the ranks that it lacks up to @rank. */
static void move_to(struct placer *p, unsigned long rank)
{
	unsigned long node = p->per_node ? rank / p->per_node : 0;
	unsigned long present = p->per_node && p->next ? (p->next - 1) / p->per_node : 0;

	if (node > present) {
		if (p->next < (present + 1) * p->per_node)
			tally_lose(p->tally);
		end_nodes(p, present, present);
		if (node > present + 1) {
			tally_lose(p->tally);
			end_nodes(p, present + 1, node - 1);
		}
		p->next = node * p->per_node;
	}
	if (rank > p->next)
		tally_lose(p->tally);
	p->next = rank + 1;
}

static void note_missing(struct sheet *sheet, unsigned long first, unsigned long last)
{
	char *files = first == last
			      ? text_new("rank_%06lu.json is", first)
			      : text_new("rank_%06lu.json to rank_%06lu.json are", first, last);

	notes_append(&sheet->notes, "missing",
		     text_new("%s missing. PAPI_hl writes no file for a rank that is killed, marks "
			      "no region or leaves one open.",
			      files),
		     NULL);
	free(files);
}

void hl_files_tally(struct tally *tally, struct sheet *sheet, const struct paths *files,
		    const json_t *described, unsigned per_node, struct sheet_rows *nodes)
{
	struct placer p = { tally, nodes, per_node, 0 };
	bool drawn = true;
	unsigned long rank;

	for (size_t i = 0; i < files->count; i++)
		drawn &= !rank_of(files->path[i], &rank) || rank >= DRAWN_FROM;
	if (drawn && per_node && per_node < files->count) {
		sheet_note_once(sheet, "no_ranks",
				text_new("--ranks-per-node is not used: these processes had no "
					 "launcher, so their files' numbers are not ranks."));
		p.per_node = 0;
	}

	for (size_t i = 0, count; i < files->count; i += count) {
		count = files_of_rank(files, i);
		if (!rank_of(files->path[i], &rank)) {
			notes_append(&sheet->notes, "passed_over",
				     text_new("%s is passed over: PAPI_hl gives no file that name.",
					      files->path[i]),
				     NULL);
			continue;
		}
		if (drawn)
			rank = p.next;
		if (rank > p.next)
			note_missing(sheet, p.next, rank - 1);
		move_to(&p, rank);
		tally_rank(tally, &(struct rank_files){ files->path + i, count, described, NULL });
	}

	if (!p.per_node && p.next > 1) {
		sheet_append(nodes, tally_end_node(tally, text_new("all"), true));
		return;
	}
	rank = p.per_node && p.next ? (p.next - 1) / p.per_node : 0;
	end_nodes(&p, rank, rank);
	if (!drawn && p.per_node && p.next % p.per_node)
		sheet_note_once(sheet, "last_node",
				text_new("The last file is rank %lu's, which does not fill a node. "
					 "Any ranks after it are missing from these figures.",
					 p.next - 1));
}

bool hl_directory_read(struct sheet *sheet, const struct paths *files, unsigned per_node,
		       struct zen_error *err)
{
	struct tally *tally = tally_new(sheet);

	hl_files_tally(tally, sheet, files, NULL, per_node, &sheet->nodes);
	if (!tally_finish(tally, err))
		return false;
	if (!sheet->regions.count) {
		const struct sheet_note *note = sheet->notes.first;

		while (note && strcmp(note->code, "unreadable") != 0)
			note = note->next;
		return !zen_fail(err, ZEN_EABSENT, "no rank's regions can be read%s%s",
				 note ? ": " : "", note ? note->text : "");
	}

	for (const struct sheet_row *node = sheet->nodes.first; node; node = node->next)
		sheet_row_add(sheet->total, node);
	if (sheet->total->pooled)
		sheet_rows_free(&sheet->nodes);
	sheet_note_once(sheet, "plain",
			text_new("These are PAPI_hl's files alone, so the total is of the marked "
				 "regions, and unconfirmed events are not marked as such. A job "
				 "under `papi_amd_uncore run` records both."));
	return true;
}
