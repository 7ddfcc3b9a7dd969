/* SPDX-License-Identifier: BSD-3-Clause */
/* The directory that `run` writes. docs/run.md gives its format. */
#ifndef ZEN_PROFILE_RUN_DIRECTORY_H
#define ZEN_PROFILE_RUN_DIRECTORY_H

#include "base/error.h"
#include "profile/sheet.h"

/*
 * Fills @sheet with whatever can be read, and notes the rest. @per_node, which may be 0, places
 * the ranks of a launcher that ran inside `run`.
 */
bool run_directory_read(struct sheet *sheet, const char *directory, unsigned per_node,
			struct zen_error *err);

#endif
