// SPDX-License-Identifier: BSD-3-Clause
#include "profile/load.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "profile/finish.h"
#include "profile/hl_directory.h"
#include "profile/peak_file.h"
#include "profile/run_directory.h"
#include "util/util.h"

static bool holds(const char *directory, const char *pattern)
{
	struct paths paths = paths_find(directory, pattern);
	bool found = paths.count;

	paths_free(&paths);
	return found;
}

static bool read_last_attempt(struct profile *profile, const char *directory, unsigned per_node,
			      struct zen_error *err)
{
	struct paths attempts = paths_find(directory, "attempt.*");
	const char *last = directory;
	bool fine;

	paths_keep(&attempts, "/attempt\\.[0-9]+$", profile);
	if (attempts.count) {
		last = attempts.path[attempts.count - 1];
		profile_note(profile, ZEN_FLAG_HINT,
			     "The job was restarted, and this is its last attempt, %s. To see an "
			     "earlier one, name its run.json.",
			     last);
	}
	fine = run_directory_read(profile, last, per_node, err);
	paths_free(&attempts);
	return fine;
}

static bool read_directory(struct profile *profile, const char *directory, unsigned per_node,
			   struct zen_error *err)
{
	DIR *listing = opendir(directory);
	struct paths files;
	bool fine;

	if (!listing)
		return !zen_fail(err, ZEN_ESYSTEM, "cannot read the directory %s: %s", directory,
				 strerror(errno));
	closedir(listing);
	if (holds(directory, "run.json") || holds(directory, "ranks/0/rank.jsonl") ||
	    holds(directory, "attempt.*/run.json"))
		return read_last_attempt(profile, directory, per_node, err);

	/* PAPI_OUTPUT_DIRECTORY names the directory above PAPI_hl's own. */
	files = hl_files_find(profile, directory,
			      holds(directory, "rank_*.json") ? "rank_*.json"
							      : "papi_hl_output/rank_*.json");
	fine = files.count ? hl_directory_read(profile, &files, per_node, err)
			   : !zen_fail(err, ZEN_EABSENT,
				       "%s holds neither run's run.json nor PAPI_hl's rank_N.json",
				       directory);
	paths_free(&files);
	return fine;
}

struct profile *profile_load(const char *path, const struct load_options *options,
			     struct zen_error *err)
{
	struct profile *profile = profile_new(options->view);
	const char *name = basename(path);
	bool fine;

	profile->directory = text_as_utf8(text_new("%s", path));
	if (strcmp(name, "run.json") == 0) {
		char *directory = name > path ? text_new("%.*s", (int)(name - path - 1), path)
					      : text_new(".");

		fine = run_directory_read(profile, directory, options->per_node, err);
		free(directory);
	} else {
		fine = read_directory(profile, path, options->per_node, err);
	}
	if (!fine || (options->peak && !peak_file_read(profile, options->peak, err))) {
		profile_free(profile);
		return NULL;
	}
	profile_finish(profile);
	return profile;
}
