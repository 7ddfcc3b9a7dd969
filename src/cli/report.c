// SPDX-License-Identifier: BSD-3-Clause
/* report: from a job's files to a table, data or plots. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "cli/cli.h"
#include "output/csv.h"
#include "output/html.h"
#include "output/json.h"
#include "output/plots.h"
#include "output/text.h"
#include "output/view.h"
#include "profile/compare.h"
#include "profile/load.h"

#define MOST_PLOTS 16
#define MOST_RANKS_PER_NODE 65536

struct settings {
	char **directories;
	size_t nr_directories;
	struct load_options load;
	void (*print)(FILE *stream, const struct comparison *comparison);
	const char *html;
	struct wanted_plot {
		enum plot plot;
		const char *path;
	} plots[MOST_PLOTS];
	size_t nr_plots;
};

static void print_table(FILE *stream, const struct comparison *comparison)
{
	struct terminal out = terminal_of(stream);
	struct table table = view_of_report(comparison, false);

	text_write(&out, &table);
	table_free(&table);
}

static const char *file_argument(const char *option)
{
	if (!*optarg || strcmp(optarg, "-") == 0)
		cli_misuse("%s needs the name of a file", option);
	return optarg;
}

/* The plot whose name and "=" begin @text, with any spaces; or NR_PLOTS. */
static enum plot plot_at(const char *text)
{
	enum plot plot;

	text += strspn(text, " \t");
	for (plot = 0; plot < NR_PLOTS; plot++) {
		size_t length = strlen(plots[plot].name);

		if (zen_same_start(text, plots[plot].name, length) &&
		    text[length + strspn(text + length, " \t")] == '=')
			break;
	}
	return plot;
}

static void add_plot(struct settings *s, char *text)
{
	struct wanted_plot wanted = { plot_at(text), NULL };
	char *equals = strchr(text, '='), names[128] = "";

	if (!equals)
		cli_misuse("--plot takes a plot and a file, as in --plot roofline=roofline.pdf");
	*equals = '\0';
	for (enum plot plot = 0; plot < NR_PLOTS; plot++)
		zen_append(names, sizeof(names), "%s%s",
			   !plot		 ? ""
			   : plot + 1 < NR_PLOTS ? ", "
						 : " or ",
			   plots[plot].name);
	if (wanted.plot == NR_PLOTS)
		cli_misuse("unknown plot \"%.64s\"; choose %s", zen_trim(text), names);
	wanted.path = zen_trim(equals + 1);
	if (picture_of(wanted.path) == NR_PICTURES)
		cli_misuse(
			"a plot's file must end in .svg, .png, .pdf or .gp, and \"%.160s\" does not",
			wanted.path);
	if (s->nr_plots == MOST_PLOTS)
		cli_misuse("give at most %d plots", MOST_PLOTS);
	s->plots[s->nr_plots++] = wanted;
}

/* A comma parts two plots if it follows a file's ending and comes before a "=". */
static void add_plots(struct settings *s, char *list)
{
	for (char *comma = list; (comma = strchr(comma, ',')); comma++) {
		char *before = text_new("%.*s", (int)(comma - list), list);

		if (picture_of(zen_trim(before)) != NR_PICTURES && strchr(comma, '=')) {
			*comma = '\0';
			add_plot(s, list);
			list = comma + 1;
		}
		free(before);
	}
	add_plot(s, list);
}

static enum view parse_by(char *text)
{
	text = zen_trim(text);
	if (zen_same_word(text, "rank"))
		return VIEW_RANK;
	if (zen_same_word(text, "socket"))
		return VIEW_SOCKET;
	if (!zen_same_word(text, "time"))
		cli_misuse("--by takes rank, socket or time, not \"%.64s\"", text);
	return VIEW_TIME;
}

static void set_view(struct settings *s, enum view view)
{
	if (s->load.view != VIEW_TREE && s->load.view != view)
		cli_misuse("give only one of --flat, --by rank, --by socket and --by time");
	s->load.view = view;
}

static unsigned parse_per_node(char *text)
{
	uint64_t number;

	if (!zen_parse_number(zen_trim(text), &number) || !number || number > MOST_RANKS_PER_NODE)
		cli_misuse("--ranks-per-node takes a whole number from 1 to %d",
			   MOST_RANKS_PER_NODE);
	return (unsigned)number;
}

static void set_format(struct settings *s,
		       void (*print)(FILE *stream, const struct comparison *comparison))
{
	if (s->print != print_table && s->print != print)
		cli_misuse("give --csv or --json, not both");
	s->print = print;
}

static bool same_file(const char *a, const char *b)
{
	struct stat x, y;

	return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

/* One run, taken twice, would pass for repeats that agree exactly. */
static void take_directories(struct settings *s, int argc, char **argv)
{
	s->directories = argv + optind;
	for (int i = optind; i < argc; i++) {
		size_t before = 0;

		if (!*argv[i])
			cli_misuse("a directory's name is empty");
		while (before < s->nr_directories && !same_file(s->directories[before], argv[i]))
			before++;
		if (before == s->nr_directories)
			s->directories[s->nr_directories++] = argv[i];
	}
	if (!s->nr_directories)
		cli_misuse("name the directory that run wrote, or a papi_hl_output");
}

static void parse(struct settings *s, int argc, char **argv)
{
	static const struct option options[] = {
		{ "flat", no_argument, NULL, 'f' },
		{ "by", required_argument, NULL, 'b' },
		{ "csv", no_argument, NULL, 'c' },
		{ "json", no_argument, NULL, 'j' },
		{ "html", required_argument, NULL, 'H' },
		{ "plot", required_argument, NULL, 'p' },
		{ "peak", required_argument, NULL, 'P' },
		{ "ranks-per-node", required_argument, NULL, 'n' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int option;

	*s = (struct settings){ .print = print_table };
	while ((option = cli_option(argc, argv, "h", options)) != -1) {
		if (option == 'f' || option == 'b')
			set_view(s, option == 'f' ? VIEW_FLAT : parse_by(optarg));
		else if (option == 'c' || option == 'j')
			set_format(s, option == 'c' ? csv_write_report : json_write_report);
		else if (option == 'H')
			s->html = file_argument("--html");
		else if (option == 'P')
			s->load.peak = file_argument("--peak");
		else if (option == 'n')
			s->load.per_node = parse_per_node(optarg);
		else
			add_plots(s, optarg);
	}
	take_directories(s, argc, argv);
	if (s->nr_directories > 1 && s->load.view > VIEW_FLAT && s->print == print_table)
		cli_misuse("--by shows one run; for several, add --csv or --json");
}

/* The files come first, so that a reader that stops early, such as head, loses none. */
static bool write_all(const struct settings *s, struct profile *const *runs, size_t count)
{
	struct comparison *comparison = comparison_new(runs, count);
	bool fine = !s->html || html_write(comparison, s->html);

	for (size_t i = 0; i < s->nr_plots; i++)
		fine &= plot_write(comparison, s->plots[i].plot, s->plots[i].path);
	s->print(stdout, comparison);
	comparison_free(comparison);
	return fine;
}

/* A copy of a run would pass for a repeat too. */
static bool is_copy(const struct profile *run, struct profile *const *earlier, size_t count)
{
	for (size_t i = 0; run->launch && i < count; i++) {
		if (earlier[i]->launch && strcmp(run->launch, earlier[i]->launch) == 0 &&
		    run->started == earlier[i]->started) {
			pr_err("%s is left out: it is the same run as %s", run->directory,
			       earlier[i]->directory);
			return true;
		}
	}
	return false;
}

static int run(int argc, char **argv)
{
	struct profile **runs;
	struct zen_error err;
	struct settings s;
	size_t count = 0;
	bool fine = true;

	parse(&s, argc, argv);
	runs = or_die(calloc(s.nr_directories, sizeof(struct profile *)));
	for (size_t i = 0; fine && i < s.nr_directories; i++) {
		struct profile *next = profile_load(s.directories[i], &s.load, &err);

		fine = next;
		if (!next)
			pr_err("%s", err.text);
		else if (is_copy(next, runs, count))
			profile_free(next);
		else
			runs[count++] = next;
	}
	fine = fine && write_all(&s, runs, count);
	while (count)
		profile_free(runs[--count]);
	free(runs);
	return fine ? EXIT_FINE : EXIT_NO;
}

const struct command report_command = {
	.name = "report",
	.arguments =
		"DIR... [--flat | --by rank|socket|time] [--csv | --json]\n"
		"                              [--html FILE] [--plot PLOT=FILE]... [--peak FILE]\n"
		"                              [--ranks-per-node N]",
	.summary = "What did each region of a recorded job move?",
	.help = "Prints a table of a job's regions and nodes, from the directory that run wrote or\n"
		"from PAPI_hl's papi_hl_output. Several are shown side by side, and repeats as their\n"
		"median and range. A figure that is not known is n/a, with a note. Exits with 1 if\n"
		"there is no report, or a file was not written.\n\n"
		"      --flat           a row for each name, by the bytes that it moved itself\n"
		"      --by rank        a row for each region and rank\n"
		"      --by socket      a row for each socket and DRAM channel\n"
		"      --by time        a row for each node and sample, with its leading region\n"
		"      --csv            print CSV in place of the table\n"
		"      --json           print one JSON object in place of the table\n"
		"      --html FILE      also write one page with the table and the plots\n"
		"      --plot PLOT=FILE also draw roofline, timeline, regions, flame or scaling with\n"
		"                       gnuplot; FILE ends in .svg, .png or .pdf, or .gp for a script\n"
		"      --peak FILE      compare with the ceilings that peak -o FILE measured\n"
		"      --ranks-per-node N\n"
		"                       for papi_hl_output: ranks 0 to N-1 shared a node, and so on\n",
	.run = run,
};
