// SPDX-License-Identifier: BSD-3-Clause
/* run: records one rank of a job, for report. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "machine/root.h"
#include "aliases/lookup.h"
#include "cli/cli.h"
#include "job/rank.h"
#include "job/uncore.h"

#define LEAST_OVERHEAD_PERCENT 0.01

struct settings {
	struct run_options opts;
	bool groups_named;
	const char *directory;
};

static void add_groups(struct settings *s, char *list)
{
	s->groups_named = true;
	while (list) {
		const char *name = zen_trim(strsep(&list, ","));
		enum group group = 0;

		while (group < GROUPS && !zen_same_word(name, group_names[group]))
			group++;
		if (group < GROUPS)
			s->opts.group[group] = true;
		else if (!zen_same_word(name, "none"))
			cli_misuse(
				"there is no group \"%.32s\"; -g takes mem, l3, own, flops or none",
				name);
	}
}

static void add_events(struct run_options *opts, char *list)
{
	for (const char *name; (name = next_event_name(&list));) {
		if (!*name)
			cli_misuse("an event's name is empty; look for a stray comma");
		if (opts->count == MAX_NAMED)
			cli_misuse("run takes at most %d events", MAX_NAMED);
		opts->named[opts->count++].name = name;
	}
}

static double parse_overhead(char *text)
{
	char *end;
	double percent = strtod(text = zen_trim(text), &end);

	if (end == text || (*end && strcmp(zen_trim(end), "%") != 0) ||
	    !(percent >= LEAST_OVERHEAD_PERCENT && percent <= 100))
		cli_misuse("--overhead takes a percentage from %g to 100, not \"%.32s\"",
			   LEAST_OVERHEAD_PERCENT, text);
	return percent / 100;
}

static void add_patterns(struct run_options *opts, char *list)
{
	const char *fault = selection_add(&opts->functions, list);

	if (fault)
		cli_misuse("%s", fault);
}

static void read_options(struct settings *s, int argc, char **argv)
{
	static const struct option options[] = {
		{ "group", required_argument, NULL, 'g' },
		{ "event", required_argument, NULL, 'e' },
		{ "functions", no_argument, NULL, 'F' },
		{ "function", required_argument, NULL, 'f' },
		{ "interval", required_argument, NULL, 'I' },
		{ "output", required_argument, NULL, 'o' },
		{ "overhead", required_argument, NULL, 'O' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int option;

	while ((option = cli_option(argc, argv, "+g:e:f:I:o:h", options)) != -1) {
		if (option == 'g')
			add_groups(s, optarg);
		else if (option == 'e')
			add_events(&s->opts, optarg);
		else if (option == 'F')
			s->opts.functions.all = true;
		else if (option == 'f')
			add_patterns(&s->opts, optarg);
		else if (option == 'I')
			s->opts.interval = cli_interval(optarg);
		else if (option == 'O')
			s->opts.overhead = parse_overhead(optarg);
		else if (*optarg && strcmp(optarg, "-") != 0)
			s->directory = optarg;
		else
			cli_misuse("-o needs the name of a directory");
	}
	if (optind == argc)
		cli_misuse("name the command to run");
	for (enum group group = 0; group < GROUPS && !s->groups_named; group++)
		s->opts.group[group] = true;
}

/* A preset, or a name with the prefix of a PMU or of a component that is not ours. */
static bool looks_foreign(const char *name)
{
	if (zen_same_start(name, "amd_", strlen("amd_")))
		return false;
	return zen_same_start(name, "PAPI_", strlen("PAPI_")) || strstr(name, "::");
}

static int check_names(struct run_options *opts, const struct zen_machine *machine)
{
	struct zen_error err;
	int status = EXIT_FINE;

	for (size_t i = 0; i < opts->count; i++) {
		const char *name = opts->named[i].name;
		enum zen_status fault = uncore_check_name(name, machine, &err);

		opts->named[i].foreign = fault == ZEN_EUNKNOWN && looks_foreign(name);
		if (!fault || opts->named[i].foreign)
			continue;
		pr_err("%.160s: %s", name, err.text);
		status = EXIT_USAGE;
	}
	return status;
}

/* Not node_open(): only the node's collector knows whose counters its trial opens should use. */
static int run(int argc, char **argv)
{
	struct zen_machine *machine;
	struct settings s = { .opts.overhead = DEFAULT_OVERHEAD };
	struct zen_error err;
	int status;

	read_options(&s, argc, argv);
	if (zen_machine_open_to_count(&machine, &err)) {
		pr_err("%s", err.text);
		return EXIT_NO;
	}
	if (s.opts.count)
		zen_machine_survey(machine);
	status = check_names(&s.opts, machine);
	if (!status)
		status = rank_run(argv + optind, s.directory, &s.opts, machine);
	zen_machine_close(machine);
	return status;
}

const struct command run_command = {
	.name = "run",
	.arguments = "[--functions] [-g GROUP,...] [-e EVENT,...] [-o DIR] -- COMMAND",
	.summary = "What does each phase of this job move? Records it, for report.",
	.help = "Goes between mpirun or srun and the program, or stands alone. Records the regions\n"
		"that COMMAND marks with PAPI_hl, LIKWID or Kokkos, and each node's totals and\n"
		"timeline. Ends as COMMAND does.\n\n"
		"  -g, --group LIST     mem, l3, own (a thread's own DRAM reads and L3 misses), flops\n"
		"                       or none (default: all that you can count here)\n"
		"  -e, --event LIST     these events too: ours, PAPI_ presets, or COMPONENT:::NAME\n"
		"      --functions      every function of COMMAND that is long enough, as a region\n"
		"  -f, --function LIST  these functions, however short: shell patterns on plain names\n"
		"  -I, --interval MS    of the timeline (default: 250, or longer to stay under 0.1%\n"
		"                       of a core and to keep a long run's file small)\n"
		"      --overhead PCT   of the time, to spend on reading counters where regions begin\n"
		"                       and end (default: 2; 100 reads at every one)\n"
		"  -o, --output DIR     where to record; every node must see it, and it must hold no\n"
		"                       other run; %j, %s and %a are Slurm's job, step and array task\n"
		"                       (default: " PROGRAM ".1, .2 and so on)\n",
	.run = run,
};
