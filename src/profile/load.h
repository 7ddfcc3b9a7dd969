/* SPDX-License-Identifier: BSD-3-Clause */
/* From what a user names to a finished profile. */
#ifndef ZEN_PROFILE_LOAD_H
#define ZEN_PROFILE_LOAD_H

#include "base/error.h"
#include "profile/profile.h"

struct load_options {
	enum view view;
	const char *peak;  /* the file, or NULL */
	unsigned per_node; /* --ranks-per-node, or 0 */
};

/*
 * Reads @path: a run directory, at its last attempt; an attempt's run.json; or a papi_hl_output, or
 * the directory above one. Returns NULL if there is nothing to report.
 */
struct profile *profile_load(const char *path, const struct load_options *options,
			     struct zen_error *err);

#endif
