/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The run directory, which the ranks of one launch make together from many nodes. They agree by
 * exclusive creation alone, as shared file systems often have no locks. docs/formats.md has its
 * format.
 */
#ifndef ZEN_JOB_DIRECTORY_H
#define ZEN_JOB_DIRECTORY_H

#include <limits.h>

#include "base/error.h"
#include "job/batch.h"
#include "job/journal.h"
#include "job/launch.h"

/* What a rank brings. The first one's goes into run.json. */
struct arrival {
	struct launch launch;
	struct batch batch;
	char *const *command;
	const char *options;
	uint64_t program; /* program_hash() */
	bool modelled;
};

struct directory {
	/* Make every file through this: by now the name may be that of another run. */
	int fd;
	char *name;	    /* as the user would write it */
	char *path;	    /* absolute, since the program may change directory */
	json_t *run;	    /* what run.json holds */
	const char *launch; /* its name for the launch, which every file carries */
	bool first;	    /* this rank began the run, and so speaks for it */
};

/*
 * Joins this launch's run in @pattern, as for batch_expand(), and makes the rank's own directory.
 * Fails if that holds another run, unless it is an earlier attempt of this job. With a NULL
 * @pattern, takes the first of papi_amd_uncore.1, .2 and so on that is free.
 */
enum zen_status directory_join(struct directory *directory, const char *pattern,
			       const struct arrival *arrival, struct zen_error *err);
void directory_free(struct directory *directory);

/* journal_create() for the file of @rank, which is ours. */
bool directory_create_rank(const struct directory *directory, int rank, struct journal *journal);

/* The same for this node's next timeline. Its path, with no ".jsonl", goes into @stem. */
#define STEM_MAX (HOST_NAME_MAX + 32)
bool directory_create_timeline(const struct directory *directory, char stem[STEM_MAX],
			       struct journal *journal);

#endif
