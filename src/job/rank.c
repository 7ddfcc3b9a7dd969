// SPDX-License-Identifier: BSD-3-Clause
#include "job/rank.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "aliases/lookup.h"
#include "base/clock.h"
#include "base/text.h"
#include "job/child.h"
#include "job/functions.h"
#include "job/host.h"
#include "job/join.h"
#include "job/preload.h"
#include "job/proc.h"
#include "job/program.h"
#include "machine/root.h"
#include "util/util.h"

/* Each look at the command comes twice as late as the one before, so that they cost nothing. */
#define FIRST_LOOK_NS (20 * NS_PER_MS)
#define QUIET_NS (3600 * NS_PER_S)

#define MODELLED_VARIABLE "PAPI_AMD_UNCORE_MODELLED"

struct rank {
	struct arrival arrival;
	struct directory directory;
	struct join join;
	struct choice choice;
	struct preload preload;
	struct journal journal;
	struct child child;
	json_t *warnings;
	int symbols; /* the connection to the symbol server, or -1 */
	uint64_t began;
	int threads_seen;
};

static void tell_translations(const struct run_options *opts, const struct zen_machine *machine)
{
	char translation[TRANSLATION_MAX];

	for (size_t i = 0; i < opts->count; i++)
		if (lookup_translation(translation, sizeof(translation), machine,
				       opts->named[i].name))
			pr_err("%.160s: %s", opts->named[i].name, translation);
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

/* The first of a list such as "8,2"; or 0. */
static int omp_threads(void)
{
	long threads = strtol(zen_variable("OMP_NUM_THREADS"), NULL, 10);

	return threads > 0 && threads <= INT_MAX ? (int)threads : 0;
}

static void record_start(struct rank *rank)
{
	const struct arrival *arrival = &rank->arrival;
	struct zen_bitmap cpus = { 0 };

	sched_getaffinity(0, sizeof(cpus), (cpu_set_t *)&cpus);
	rank->began = zen_now();
	/* clang-format off */
	journal_add(&rank->journal, journal_extend(
		host_start_record(rank->directory.launch, rank->began),
		json_pack("{si so sb so so ss sO sO sb}",
		"rank", arrival->launch.rank,
		"ranks", journal_count(arrival->launch.ranks),
		"modelled", arrival->modelled,
		"cpus", journal_cpus(&cpus),
		"threads", journal_count(omp_threads()),
		"route", rank->join.route,
		"events", rank->choice.events,
		"left_out", rank->choice.left_out,
		"wraps_launcher", launch_is_launcher(arrival->command[0]))));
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
	journal_add(&rank->journal, json_pack("{ss sI sI so sO si sI}",
		"type", "end",
		"elapsed_ns", (json_int_t)(zen_now() - rank->began),
		"stopped_ns", (json_int_t)rank->child.stopped_ns,
		"threads_seen", journal_count(rank->threads_seen),
		"warnings", rank->warnings,
		"status", rank->child.status,
		"cpu_ns", ns_of(usage->ru_utime) + ns_of(usage->ru_stime)));
	/* clang-format on */
}

static void count_threads(struct rank *rank)
{
	struct proc command;

	if (proc_read(&command, rank->child.pid))
		rank->threads_seen = MAX(rank->threads_seen, command.threads);
}

static void tell_stop(bool stopped, uint64_t since, void *arg)
{
	const struct rank *rank = arg;

	(void)since;
	join_tell(&rank->join, rank->child.pid, stopped);
}

static void warn_of_work_left(struct rank *rank)
{
	static const char text[] = "left processes running when it ended, and what they did "
				   "after that is not counted";

	if (!rank->child.left_work)
		return;
	journal_warn(rank->warnings, ZEN_FLAG_CUT, "The command %s.", text);
	if (rank->directory.first)
		pr_err("the command %s; have it wait for them", text);
}

/* Where a scheduler gives the job's nodes, report knows without this whether some are missing. */
static bool may_hide_launcher(const struct rank *rank)
{
	return rank->arrival.launch.ranks == 1 && !launch_is_launcher(rank->arrival.command[0]) &&
	       !json_integer_value(json_object_get(rank->directory.run, "scheduler_nodes"));
}

static bool warn_of_launcher(struct rank *rank)
{
	struct proc launcher;

	if (!proc_find_descendant(&launcher, getpid(), launch_is_launcher))
		return false;
	journal_warn(rank->warnings, ZEN_FLAG_NODES_UNKNOWN,
		     "%s ran inside `run`, so any ranks on other nodes are not counted. Put the "
		     "launcher first.",
		     launcher.name);
	return true;
}

static void follow(struct rank *rank)
{
	bool suspect = may_hide_launcher(rank);
	uint64_t wait = FIRST_LOOK_NS;

	while (child_wait_until(&rank->child, zen_now() + wait)) {
		count_threads(rank);
		suspect = suspect && !warn_of_launcher(rank);
		if (wait < QUIET_NS)
			wait *= 2;
	}
}

/* Returns whether everything was written. */
static bool record(struct rank *rank, char **command)
{
	bool whole, adopts = child_adopt_orphans();

	record_start(rank);
	child_prepare(&rank->child, command, NULL);
	rank->child.adopts = adopts;
	rank->child.on_stop = tell_stop;
	rank->child.arg = rank;
	join_tell(&rank->join, rank->child.pid, false);
	if (!rank->child.ended)
		preload_watch(&rank->preload, rank->child.pid);
	if (child_start(&rank->child))
		follow(rank);
	warn_of_work_left(rank);
	functions_leave(rank->symbols, rank->warnings);
	record_end(rank);

	whole = !journal_close(&rank->journal);
	if (!whole)
		pr_err("cannot write rank %d's record in %s: %s", rank->arrival.launch.rank,
		       rank->directory.name, strerror(rank->journal.error));
	child_release_signals(&rank->child);
	return join_leave(&rank->join, &rank->directory) && whole;
}

/* The options that a node's ranks share, in one spelling. */
static void describe_options(char *text, size_t size, const struct run_options *opts)
{
	const char *separator = " ";

	snprintf(text, size, "-g");
	for (enum group group = 0; group < GROUPS; group++) {
		if (opts->group[group]) {
			zen_append(text, size, "%s%s", separator, group_names[group]);
			separator = ",";
		}
	}
	if (*separator == ' ')
		zen_append(text, size, " none");
	for (size_t i = 0; i < opts->count; i++)
		zen_append(text, size, "%s%s", i ? "," : " -e ", opts->named[i].name);
	if (opts->functions.all)
		zen_append(text, size, " --functions");
	for (size_t i = 0; i < opts->functions.nr_patterns; i++)
		zen_append(text, size, "%s%s", i ? "," : " -f ", opts->functions.patterns[i]);
	if (opts->interval)
		zen_append(text, size, " -I %llu",
			   (unsigned long long)(opts->interval / NS_PER_MS));
	if (opts->overhead != DEFAULT_OVERHEAD)
		zen_append(text, size, " --overhead %g", 100 * opts->overhead);
}

static void compare_options(struct rank *rank)
{
	const char *first = json_string_value(json_object_get(rank->directory.run, "options"));
	char *name, *reason;

	if (!first || zen_same_word(first, rank->arrival.options))
		return;
	name = text_new("a rank's %.200s", rank->arrival.options);
	reason = text_new("the run began with %.200s, and each node counts as its first rank asks",
			  first);
	pr_err("rank %d has %.200s, but %s", rank->arrival.launch.rank, rank->arrival.options,
	       reason);
	choice_leave_out(&rank->choice, name, reason);
	free(name);
	free(reason);
}

int rank_run(char **command, const char *name, const struct run_options *opts,
	     const struct zen_machine *machine)
{
	char options[2048], program[PATH_MAX];
	struct rank rank = { .arrival = { .command = command, .options = options } };
	struct zen_error err;
	int status, error = program_find(program, command[0]);
	bool whole;

	/* Or a slip of the finger would leave a run that blocks the directory. */
	if (error) {
		pr_err("cannot run %s: %s", command[0], strerror(error));
		return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	}
	describe_options(options, sizeof(options), opts);
	rank.arrival.program = program_hash(program, command + 1);
	launch_read(&rank.arrival.launch);
	batch_read(&rank.arrival.batch);
	rank.arrival.modelled =
		zen_is_stand_in(machine) || (*zen_variable(MODELLED_VARIABLE) &&
					     strcmp(zen_variable(MODELLED_VARIABLE), "0") != 0);
	if (directory_join(&rank.directory, name, &rank.arrival, &err)) {
		pr_err("%s", err.text);
		return EXIT_NO;
	}
	rank.choice = choice_new();
	rank.warnings = or_die(json_array());
	join_collector(&rank.join, &rank.choice, &rank.directory, opts);
	compare_options(&rank);
	rank.symbols = functions_join(&opts->functions, &rank.directory, rank.warnings);
	preload_prepare(&rank.preload, rank.symbols < 0 ? RECORDER_LIBRARY : FUNCTIONS_LIBRARY,
			rank.join.table, rank.arrival.launch.rank, program, &rank.choice);

	/* For :once in the program's own event sets. Another run is another job. */
	setenv(JOB_VARIABLE, rank.directory.path, 0);
	if (rank.directory.first) {
		tell_translations(opts, machine);
		announce(&rank, command[0], name && strcmp(name, rank.directory.name) == 0);
	}

	directory_create_rank(&rank.directory, rank.arrival.launch.rank, &rank.journal);
	whole = record(&rank, command);
	json_decref(rank.warnings);
	choice_free(&rank.choice);
	directory_free(&rank.directory);
	status = child_finish(&rank.child);
	return status || whole ? status : EXIT_NO;
}
