// SPDX-License-Identifier: BSD-3-Clause
#include "job/rank.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "util/util.h"
#include "aliases/lookup.h"
#include "job/child.h"
#include "job/libpapi.h"
#include "job/member.h"
#include "job/stamp.h"
#include "job/threads.h"

/* Each look for libpapi comes twice as late as the one before, so that they cost nothing. */
#define FIRST_LOOK_NS (20 * NS_PER_MS)
#define QUIET_NS (3600 * NS_PER_S)

struct rank {
	struct launch launch;
	struct directory directory;
	struct member member;
	struct choice choice;
	struct threads threads;
	struct journal journal;
	struct child child;
	struct libpapi libpapi;
	long long main_cpu_ns; /* 0 if it is not known */
};

/* Returns an errno. */
static int check_file(const char *path)
{
	struct stat st;

	if (stat(path, &st) || access(path, X_OK))
		return errno;
	return S_ISREG(st.st_mode) ? 0 : EACCES;
}

/* Searches as execvp() does, and returns the errno that it would give. */
static int check_program(const char *program)
{
	const char *path = getenv("PATH");
	char candidate[PATH_MAX];
	int result = ENOENT;

	if (strchr(program, '/') || !*program)
		return check_file(program);
	if (!path)
		return 0;
	for (size_t length;; path += length + 1) {
		int error;

		length = strcspn(path, ":");
		snprintf(candidate, sizeof(candidate), "%.*s%s%s", (int)length, path,
			 length ? "/" : "", program);
		error = check_file(candidate);
		if (!error || error == EACCES)
			result = error;
		if (!error || !path[length])
			return result;
	}
}

/*
 * Each rank has a directory of its own, because PAPI_hl renames the output that it finds there,
 * and appends to a file of the same rank.
 */
static void set_variables(struct rank *rank)
{
	const char *before = getenv("PAPI_EVENTS");
	char *events = choice_papi_events(&rank->choice);

	if (before && *before && strcmp(before, events) != 0)
		choice_leave_out(&rank->choice, "PAPI_EVENTS",
				 "run sets that; give its events to -e");
	setenv("PAPI_EVENTS", events, 1);
	setenv("PAPI_OUTPUT_DIRECTORY", rank->directory.rank_path, 1);

	/* For :once. Another run is another job, even with no launcher to say so. */
	setenv("PAPI_AMD_UNCORE_JOB", rank->directory.path, 0);
	free(events);
}

static void tell_translations(const struct wish *wish, const struct zen_machine *machine)
{
	char remark[REMARK_MAX];

	for (size_t i = 0; i < wish->count; i++)
		if (lookup_remark(remark, sizeof(remark), machine, wish->named[i].name))
			pr_err("%.160s: %s", wish->named[i].name, remark);
}

static void announce(const struct rank *rank, const char *program, bool was_named)
{
	if (!was_named)
		pr_err("recording in %s", rank->directory.name);
	choice_tell(&rank->choice);
	if (launch_is_launcher(program))
		pr_err("around %.64s, run sees one node and takes the job for one rank; put it "
		       "after %.64s",
		       program, program);
}

static void record_start(struct rank *rank, const char *program)
{
	/* clang-format off */
	journal_add(&rank->journal, json_pack("{ss si sI so ss ss sO sO so sb}",
		"type", "start",
		"rank", rank->launch.rank,
		"unix_ns", (json_int_t)stamp_unix_ns(),
		"host", journal_text(stamp_host()),
		"boot_id", stamp_boot_id(),
		"route", rank->member.route,
		"events", rank->choice.events,
		"left_out", rank->choice.left_out,
		"omp_num_threads", journal_text(getenv("OMP_NUM_THREADS")),
		"wraps_launcher", launch_is_launcher(program)));
	/* clang-format on */
}

static json_int_t ns_of(struct timeval time)
{
	return time.tv_sec * (json_int_t)NS_PER_S + time.tv_usec * 1000;
}

static void record_end(struct rank *rank)
{
	const struct rusage *usage = &rank->child.usage;

	/* clang-format off */
	journal_add(&rank->journal, json_pack("{ss sI si sI so so sb so}",
		"type", "end",
		"unix_ns", (json_int_t)stamp_unix_ns(),
		"status", rank->child.status,
		"cpu_ns", ns_of(usage->ru_utime) + ns_of(usage->ru_stime),
		"main_cpu_ns", rank->main_cpu_ns ? json_integer(rank->main_cpu_ns) : json_null(),
		"process", threads_close(&rank->threads),
		"foreign_libpapi", rank->libpapi.foreign,
		"libpapi", journal_text(*rank->libpapi.path ? rank->libpapi.path : NULL)));
	/* clang-format on */
}

static void note_main_thread(pid_t pid, void *arg)
{
	const struct zen_sysfs here = { 0 };
	struct zen_error ignored;
	struct rank *rank = arg;
	char text[64];

	if (!zen_sysfs_text(&here, text, sizeof(text), &ignored, "proc/%d/task/%d/schedstat", pid,
			    pid))
		rank->main_cpu_ns = strtoll(text, NULL, 10);
}

static void warn_of_libpapi(const struct rank *rank)
{
	if (!rank->libpapi.foreign || !rank->directory.first)
		return;
	if (*rank->libpapi.path)
		pr_err("the program uses %.500s, which lacks amd_l3 and amd_df, so its "
		       "regions get no node-wide counts; load ours with LD_LIBRARY_PATH or "
		       "LD_PRELOAD, or link with it",
		       rank->libpapi.path);
	else
		pr_err("the program's regions have none of our events, so it seems to use "
		       "another libpapi; link with ours, or set PAPI_HL_VERBOSE=1 for more");
}

static void follow(struct rank *rank)
{
	bool looking = strcmp(rank->member.route, "none") != 0;
	uint64_t wait = FIRST_LOOK_NS;

	while (child_wait_until(&rank->child, zen_now() + (looking ? wait : QUIET_NS))) {
		if (looking && libpapi_look(&rank->libpapi, rank->child.pid)) {
			warn_of_libpapi(rank);
			looking = false;
		}
		if (wait < QUIET_NS)
			wait *= 2;
	}
	if (looking) {
		libpapi_judge_output(&rank->libpapi, rank->directory.rank_path);
		warn_of_libpapi(rank);
	}
}

/* Returns whether everything was written. */
static bool record(struct rank *rank, char **command, const struct zen_machine *machine)
{
	bool whole;

	record_start(rank, command[0]);
	child_prepare(&rank->child, command, NULL);
	rank->child.before_reaping = note_main_thread;
	rank->child.arg = rank;
	if (!rank->child.ended)
		threads_open(&rank->threads, machine, rank->child.pid);
	else
		rank->threads = (struct threads){ 0 };
	if (child_start(&rank->child))
		follow(rank);
	record_end(rank);

	whole = !journal_close(&rank->journal);
	if (!whole)
		pr_err("cannot write rank %d's record in %s: %s", rank->launch.rank,
		       rank->directory.name, strerror(rank->journal.error));
	child_release_signals(&rank->child);
	return member_leave(&rank->member, &rank->directory) && whole;
}

int rank_run(char **command, const char *name, const struct wish *wish,
	     const struct zen_machine *machine)
{
	struct rank rank = { 0 };
	struct zen_error err;
	int status, error = check_program(command[0]);
	bool whole;

	/* Or a slip of the finger would leave a run that blocks the directory. */
	if (error) {
		pr_err("cannot run %s: %s", command[0], strerror(error));
		return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	}
	launch_read(&rank.launch);
	if (directory_join(&rank.directory, name, &rank.launch, command, &err)) {
		pr_err("%s", err.text);
		return EXIT_NO;
	}
	rank.choice = choice_new();
	member_join(&rank.member, &rank.choice, &rank.directory, &rank.launch, wish);
	threads_choose(&rank.threads, &rank.choice, wish, machine);
	set_variables(&rank);
	if (rank.directory.first) {
		tell_translations(wish, machine);
		announce(&rank, command[0], name);
	}

	directory_create_rank(&rank.directory, &rank.journal);
	whole = record(&rank, command, machine);
	choice_free(&rank.choice);
	directory_free(&rank.directory);
	status = child_finish(&rank.child);
	return status || whole ? status : EXIT_NO;
}
