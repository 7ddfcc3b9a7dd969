// SPDX-License-Identifier: BSD-3-Clause
#include "job/directory.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "util/util.h"
#include "job/stamp.h"

#define RUN_VERSION 1

#define LONGEST_NAME 2048 /* which leaves room in PATH_MAX for the rest */

/* For the first rank to fill the run.json that it has made. */
#define PATIENCE_NS (10 * NS_PER_S)
#define PAUSE_NS (10 * NS_PER_MS)

static enum zen_status cannot_make(const char *path, int error, struct zen_error *err)
{
	return zen_fail(err, ZEN_ESYSTEM, "cannot make %.300s: %s", path, strerror(error));
}

static enum zen_status taken(const char *name, struct zen_error *err)
{
	return zen_fail(err, ZEN_EBUSY,
			"%.300s holds another run, so the command was not started; remove it, or "
			"give another -o",
			name);
}

/* As mkdir -p. */
static enum zen_status make_directories(char *path, struct zen_error *err)
{
	for (char *slash = path; slash;) {
		slash = strchr(slash + 1, '/');
		if (slash)
			*slash = '\0';
		if (mkdir(path, 0777) && errno != EEXIST)
			return cannot_make(path, errno, err);
		if (slash)
			*slash = '/';
	}
	return ZEN_OK;
}

static json_t *describe(const struct launch *launch, char *const *command)
{
	json_t *words = or_die(json_array());

	while (*command)
		json_array_append_new(words, journal_text(*command++));
	return json_pack("{ss si ss ss so so}", "format", PROGRAM " run", "version", RUN_VERSION,
			 "release", ZEN_VERSION, "launch", launch->id, "ranks",
			 launch->ranks ? json_integer(launch->ranks) : json_null(), "command",
			 words);
}

/* A file that stays cut short is that of a run which was killed as it began. */
static bool is_of_launch(const char *path, const struct launch *launch)
{
	uint64_t deadline = zen_now() + PATIENCE_NS;
	json_error_t error;
	const char *id;
	json_t *run;
	bool same;

	while (!(run = json_load_file(path, 0, &error)) &&
	       json_error_code(&error) == json_error_premature_end_of_input && zen_now() < deadline)
		sleep_for(PAUSE_NS);
	id = json_string_value(json_object_get(run, "launch"));
	same = id && strcmp(id, launch->id) == 0;
	json_decref(run);
	return same;
}

static char *absolute(const char *path)
{
	char *found = realpath(path, NULL);

	return found ? found : or_die(strdup(path));
}

/* Fails with ZEN_EBUSY if @name is another run's. */
static enum zen_status enter(struct directory *directory, const char *name,
			     const struct launch *launch, char *const *command,
			     struct zen_error *err)
{
	struct journal run;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s", name);
	if (make_directories(path, err))
		return err->status;
	snprintf(path, sizeof(path), "%s/run.json", name);
	directory->first = journal_create(&run, path);
	if (directory->first)
		journal_add(&run, describe(launch, command));
	if (journal_close(&run) && run.error != EEXIST)
		return cannot_make(path, run.error, err);
	if (!directory->first && !is_of_launch(path, launch))
		return taken(name, err);

	snprintf(path, sizeof(path), "%s/ranks", name);
	if (make_directories(path, err))
		return err->status;
	snprintf(path, sizeof(path), "%s/ranks/%d", name, launch->rank);
	if (mkdir(path, 0777))
		return errno == EEXIST ? taken(name, err) : cannot_make(path, errno, err);
	directory->name = or_die(strdup(name));
	directory->path = absolute(name);
	directory->rank_path = absolute(path);
	return ZEN_OK;
}

enum zen_status directory_join(struct directory *directory, const char *name,
			       const struct launch *launch, char *const *command,
			       struct zen_error *err)
{
	enum zen_status status = ZEN_EBUSY;

	if (name && strlen(name) > LONGEST_NAME)
		return cannot_make(name, ENAMETOOLONG, err);
	if (name)
		return enter(directory, name, launch, command, err);
	for (unsigned n = 1; status == ZEN_EBUSY; n++) {
		char numbered[32];

		snprintf(numbered, sizeof(numbered), PROGRAM ".%u", n);
		status = enter(directory, numbered, launch, command, err);
	}
	return status;
}

void directory_free(struct directory *directory)
{
	free(directory->name);
	free(directory->path);
	free(directory->rank_path);
}

bool directory_create_rank(const struct directory *directory, struct journal *journal)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/rank.jsonl", directory->rank_path);
	return journal_create(journal, path);
}

bool directory_create_timeline(const struct directory *directory, struct journal *journal)
{
	static const char safe[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-";
	char host[HOST_NAME_MAX + 1], path[PATH_MAX];
	unsigned number = 0;

	snprintf(host, sizeof(host), "%s", *stamp_host() ? stamp_host() : "_");
	for (char *c = host; *(c += strspn(c, safe)); c++)
		*c = '_';
	snprintf(path, sizeof(path), "%s/nodes", directory->path);
	mkdir(path, 0777);
	do
		snprintf(path, sizeof(path), "%s/nodes/%s.%u.jsonl", directory->path, host,
			 number++);
	while (!journal_create(journal, path) && journal->error == EEXIST);
	return !journal->error;
}
