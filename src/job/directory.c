// SPDX-License-Identifier: BSD-3-Clause
#include "job/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "job/host.h"
#include "util/util.h"

#define RUN_FILE "run.json"
#define RUN_VERSION 2

#define LONGEST_NAME 2048 /* which leaves room in PATH_MAX for the rest */

/* For the first rank to fill the run.json that it has made, unless that is old by any clock. */
#define PATIENCE_NS (10 * NS_PER_S)
#define PAUSE_NS (10 * NS_PER_MS)
#define ABANDONED_S 3600

/* Whose a directory is. */
enum owner {
	OURS,
	OTHER_RUN,
	EARLIER_ATTEMPT,
	CANNOT_TELL,
	UNUSABLE, /* errno says why */
};

static bool make_directory(const char *path)
{
	int error = mkdir(path, 0777) ? errno : 0;
	struct stat st;

	/* For one that it has not cached, NFS may answer EACCES (Linux's fs/nfs/dir.c). */
	if (!error || error == EEXIST || (!stat(path, &st) && S_ISDIR(st.st_mode)))
		return true;
	errno = error;
	return false;
}

/* Opens @name, after mkdir -p. */
static int open_directory(const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s", name);
	for (char *slash = path; slash;) {
		slash = strchr(slash + 1, '/');
		if (slash)
			*slash = '\0';
		if (!make_directory(path))
			return -1;
		if (slash)
			*slash = '/';
	}
	return open(name, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static json_t *hex(uint64_t number)
{
	char text[17];

	snprintf(text, sizeof(text), "%016" PRIx64, number);
	return json_string(text);
}

static json_t *describe(const struct arrival *arrival)
{
	const struct launch *launch = &arrival->launch;
	const struct batch *batch = &arrival->batch;
	json_t *words = or_die(json_array());

	for (char *const *word = arrival->command; *word; word++)
		json_array_append_new(words, journal_text(*word));
	/* clang-format off */
	return or_die(json_pack("{ss si ss so ss? so so so so sI ss? so si sb s{si so ss ss?}}",
		"format", PROGRAM " run",
		"version", RUN_VERSION,
		"release", ZEN_VERSION,
		"launch", hex(host_unique_id()),
		"launcher", launch->launcher,
		"ranks", journal_count(launch->ranks),
		"command", words,
		"program", hex(arrival->program),
		"options", journal_text(arrival->options),
		"unix_ns", (json_int_t)host_unix_ns(),
		"scheduler", batch->scheduler ? batch->scheduler->name : NULL,
		"job", journal_text(batch->scheduler ? batch->job : NULL),
		"attempt", batch->attempt,
		"modelled", arrival->modelled,
		"first",
			"rank", launch->rank,
			"key", hex(launch->key),
			"boot_id", host_boot_id(),
			"parent", *launch->parent ? launch->parent : NULL));
	/* clang-format on */
}

/*
 * Before NFS 4.1, a file made with O_EXCL has mode 0 for a moment (Linux's fs/nfsd/nfs3proc.c). One
 * that stays cut short is that of a run which was killed as it began.
 */
static bool may_be_unfinished(int at, bool opened)
{
	struct stat st;

	if (fstatat(at, RUN_FILE, &st, AT_SYMLINK_NOFOLLOW))
		return true;
	return S_ISREG(st.st_mode) && st.st_mtime > time(NULL) - ABANDONED_S &&
	       (opened || !(st.st_mode & 0777) || st.st_uid == geteuid());
}

/* Returns NULL if it cannot be read. */
static json_t *await_run(int at)
{
	uint64_t deadline = zen_now() + PATIENCE_NS;

	for (;; sleep_for(PAUSE_NS)) {
		int fd = openat(at, RUN_FILE, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		FILE *stream = fd < 0 ? NULL : or_die(fdopen(fd, "r"));
		json_error_t error;

		if (stream) {
			json_t *run = json_loadf(stream, 0, &error);

			fclose(stream);
			if (run || json_error_code(&error) != json_error_premature_end_of_input)
				return run;
		}
		if (zen_now() > deadline || !may_be_unfinished(at, fd >= 0))
			return NULL;
	}
}

static bool agree(const json_t *a, const json_t *b, const char *key)
{
	return json_equal(json_object_get(a, key), json_object_get(b, key));
}

static bool both_have(const json_t *a, const json_t *b, const char *key)
{
	return json_string_length(json_object_get(a, key)) &&
	       json_string_length(json_object_get(b, key));
}

/* @mine is what this rank would have put in run.json. ssh does not pass on the scheduler's job. */
static enum owner owner_of(const json_t *run, const json_t *mine, const struct arrival *arrival,
			   bool chosen)
{
	const json_t *first = json_object_get(run, "first"), *me = json_object_get(mine, "first");
	json_int_t attempt = json_integer_value(json_object_get(run, "attempt"));
	bool in_jobs = both_have(run, mine, "job");

	if (attempt < arrival->batch.attempt && (!run || agree(run, mine, "job")))
		return EARLIER_ATTEMPT;
	if (!both_have(run, mine, "launch") || !agree(first, me, "key") ||
	    agree(first, me, "rank") ||
	    (in_jobs && !(agree(run, mine, "job") && agree(run, mine, "attempt"))))
		return OTHER_RUN;
	if (arrival->launch.named)
		return OURS;
	if (agree(first, me, "boot_id") && both_have(first, me, "parent"))
		return agree(first, me, "parent") ? OURS : OTHER_RUN;
	return chosen && agree(run, mine, "command") ? OURS : CANNOT_TELL;
}

/* Begins the run, or else finds out whose it is. */
static enum owner begin_or_read(struct directory *directory, const struct arrival *arrival,
				bool chosen)
{
	json_t *mine = describe(arrival);
	struct journal file;
	enum owner owner;

	directory->first = journal_create(&file, directory->fd, RUN_FILE);
	if (file.error == EEXIST) {
		directory->run = await_run(directory->fd);
		owner = owner_of(directory->run, mine, arrival, chosen);
		json_decref(mine);
		return owner;
	}
	directory->run = mine;
	if (directory->first) {
		json_object_set_new(mine, "scheduler_nodes",
				    journal_count(batch_nodes(&arrival->batch)));
		journal_add(&file, json_incref(mine));
	}
	if (!journal_close(&file))
		return OURS;
	errno = file.error;
	return UNUSABLE;
}

static enum owner take_place(const struct directory *directory, enum owner owner, int rank)
{
	char path[32];

	snprintf(path, sizeof(path), "ranks/%d", rank);
	if (owner == CANNOT_TELL && !faccessat(directory->fd, path, F_OK, 0))
		return OTHER_RUN;
	if (owner != OURS)
		return owner;
	if (mkdirat(directory->fd, "ranks", 0777) && errno != EEXIST)
		return UNUSABLE;
	if (mkdirat(directory->fd, path, 0777))
		return errno == EEXIST ? OTHER_RUN : UNUSABLE;
	return OURS;
}

static enum owner enter(struct directory *directory, const char *name,
			const struct arrival *arrival, bool chosen)
{
	enum owner owner;
	int error;

	*directory = (struct directory){ .fd = open_directory(name) };
	if (directory->fd < 0)
		return UNUSABLE;
	owner = take_place(directory, begin_or_read(directory, arrival, chosen),
			   arrival->launch.rank);
	if (owner != OURS) {
		error = errno;

		/* Ours must not block the directory, or head the ranks of a run that lost its own.
		 */
		if (directory->first)
			unlinkat(directory->fd, RUN_FILE, 0);
		close(directory->fd);
		json_decref(directory->run);
		errno = error;
	}
	return owner;
}

static void settle_in(struct directory *directory, const char *name)
{
	directory->launch = json_string_value(json_object_get(directory->run, "launch"));
	directory->name = text_new("%s", name);
	directory->path = realpath(name, NULL);
	if (!directory->path)
		directory->path = text_new("%s", name);
}

static enum owner enter_chosen(struct directory *directory, char name[PATH_MAX],
			       const struct arrival *arrival)
{
	enum owner owner;

	if (strlen(name) > LONGEST_NAME) {
		errno = ENAMETOOLONG;
		return UNUSABLE;
	}
	owner = enter(directory, name, arrival, true);
	if (owner != EARLIER_ATTEMPT)
		return owner;
	sprintf(name + strlen(name), "/attempt.%d", arrival->batch.attempt);
	return enter(directory, name, arrival, true);
}

/* A name may also be taken by a file, a dead link, or a directory that is not ours to write in. */
static enum owner enter_next(struct directory *directory, char name[PATH_MAX],
			     const struct arrival *arrival)
{
	for (unsigned number = 1;; number++) {
		enum owner owner;
		struct stat st;
		bool existed;

		snprintf(name, PATH_MAX, PROGRAM ".%u", number);
		existed = !lstat(name, &st);
		owner = enter(directory, name, arrival, false);
		if (owner == UNUSABLE && existed &&
		    (errno == ENOTDIR || errno == ENOENT || errno == ELOOP || errno == EACCES))
			continue;
		if (owner != OTHER_RUN && owner != EARLIER_ATTEMPT)
			return owner;
	}
}

enum zen_status directory_join(struct directory *directory, const char *pattern,
			       const struct arrival *arrival, struct zen_error *err)
{
	char name[PATH_MAX], *expanded;
	enum owner owner;

	if (pattern) {
		expanded = batch_expand(&arrival->batch, arrival->launch.step, pattern);
		snprintf(name, sizeof(name), "%s", expanded);
		free(expanded);
		owner = enter_chosen(directory, name, arrival);
	} else {
		owner = enter_next(directory, name, arrival);
	}
	if (owner == OURS) {
		settle_in(directory, name);
		return ZEN_OK;
	}
	if (owner == UNUSABLE)
		return zen_fail(err, ZEN_ESYSTEM, "cannot make %.300s: %s", name, strerror(errno));
	if (owner == CANNOT_TELL)
		return zen_fail(
			err, ZEN_EBUSY,
			"the launcher does not say whether %.200s is of this launch, so the "
			"command was not started; %sgive each launch a name of its own in " JOB_VARIABLE,
			name, pattern ? "" : "give a new -o, or ");
	return zen_fail(err, ZEN_EBUSY,
			"%.300s holds another run, so the command was not started; remove it, or "
			"give another -o%s",
			name, arrival->launch.step ? ", such as out.%j.%s" : "");
}

void directory_free(struct directory *directory)
{
	close(directory->fd);
	json_decref(directory->run);
	free(directory->name);
	free(directory->path);
}

bool directory_create_rank(const struct directory *directory, int rank, struct journal *journal)
{
	char path[64];

	snprintf(path, sizeof(path), "ranks/%d/rank.jsonl", rank);
	return journal_create(journal, directory->fd, path);
}

bool directory_create_timeline(const struct directory *directory, char stem[STEM_MAX],
			       struct journal *journal)
{
	static const char safe[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-";
	char host[HOST_NAME_MAX + 1], path[STEM_MAX + sizeof(".jsonl")];
	unsigned number = 0;

	snprintf(host, sizeof(host), "%s", *host_name() ? host_name() : "_");
	for (char *c = host; *(c += strspn(c, safe)); c++)
		*c = '_';
	mkdirat(directory->fd, "nodes", 0777);
	do {
		snprintf(stem, STEM_MAX, "nodes/%s.%u", host, number++);
		snprintf(path, sizeof(path), "%s.jsonl", stem);
	} while (!journal_create(journal, directory->fd, path) && journal->error == EEXIST);
	return !journal->error;
}
