/* SPDX-License-Identifier: BSD-3-Clause */
/* A plain papi_hl_output directory, which does not say where its ranks ran. */
#ifndef ZEN_PROFILE_HL_DIRECTORY_H
#define ZEN_PROFILE_HL_DIRECTORY_H

#include "profile/hl_import.h"

/*
 * The files that match @pattern, such as "rank_*.json", and have names that PAPI_hl gives, in the
 * order of their ranks. Notes the others, which are someone's copies.
 */
struct paths hl_files_find(struct profile *profile, const char *directory, const char *pattern);

/* Whether @files are numbered as several ranks of a launcher's. */
bool hl_files_are_of_launch(const struct paths *files);

/*
 * Imports @files, @per_node ranks to a node; or, if that is 0, with no nodes. Appends a row to
 * @nodes for each node, or one pooled row.
 */
void hl_files_import(struct hl_import *import, struct profile *profile, const struct paths *files,
		     const json_t *described, unsigned per_node, struct rows *nodes);

/* Fills @profile from @files. Fails if none can be read, or they may be of different runs. */
bool hl_directory_read(struct profile *profile, const struct paths *files, unsigned per_node,
		       struct zen_error *err);

#endif
