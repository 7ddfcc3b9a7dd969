/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The run directory, which the ranks of one launch make together from many nodes. They agree by
 * exclusive creation alone, as shared file systems often have no locks. docs/run.md has its format.
 */
#ifndef ZEN_JOB_DIRECTORY_H
#define ZEN_JOB_DIRECTORY_H

#include "base/error.h"
#include "job/journal.h"
#include "job/launch.h"

struct directory {
	char *name;	 /* as the user would write it */
	char *path;	 /* absolute, since the program may change directory */
	char *rank_path; /* the same */
	bool first;	 /* this rank began the run, and so speaks for it */
};

/*
 * Joins this launch's run in @name, and makes the rank's own directory. Fails if @name holds
 * another run. With a NULL @name, takes the first of papi_amd_uncore.1, .2 and so on that does not.
 */
enum zen_status directory_join(struct directory *directory, const char *name,
			       const struct launch *launch, char *const *command,
			       struct zen_error *err);
void directory_free(struct directory *directory);

/* Each is journal_create(), for this rank's file or for this node's next timeline. */
bool directory_create_rank(const struct directory *directory, struct journal *journal);
bool directory_create_timeline(const struct directory *directory, struct journal *journal);

#endif
