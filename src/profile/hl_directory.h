/* SPDX-License-Identifier: BSD-3-Clause */
/* A plain papi_hl_output directory, which does not say where its ranks ran. */
#ifndef ZEN_PROFILE_HL_DIRECTORY_H
#define ZEN_PROFILE_HL_DIRECTORY_H

#include "profile/tally.h"

#define HL_FILES "rank_*.json"

/*
 * Tallies @files, which are in the order of their ranks, @per_node ranks to a node; or, if that is
 * 0, with no nodes. Appends a row to @nodes for each node, or one pooled row.
 */
void hl_files_tally(struct tally *tally, struct sheet *sheet, const struct paths *files,
		    const json_t *described, unsigned per_node, struct sheet_rows *nodes);

/* Whether @files are numbered as several ranks of a launcher's. */
bool hl_files_are_of_launch(const struct paths *files);

/* Fills @sheet from @files. Fails if none can be read. */
bool hl_directory_read(struct sheet *sheet, const struct paths *files, unsigned per_node,
		       struct zen_error *err);

#endif
