/* SPDX-License-Identifier: BSD-3-Clause */
/* The directory that `run` writes, in every version. docs/formats.md gives its format. */
#ifndef ZEN_PROFILE_RUN_DIRECTORY_H
#define ZEN_PROFILE_RUN_DIRECTORY_H

#include "base/error.h"
#include "profile/profile.h"

/*
 * Fills @profile with whatever can be read of the one attempt in @directory, and notes the rest.
 * @per_node, which may be 0, places the ranks of a launcher that ran inside `run`.
 */
bool run_directory_read(struct profile *profile, const char *directory, unsigned per_node,
			struct zen_error *err);

#endif
