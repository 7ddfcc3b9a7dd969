// SPDX-License-Identifier: BSD-3-Clause
/* report: from a job's files to a table, data or plots. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/cli.h"
#include "output/export.h"
#include "profile/figures.h"
#include "profile/hl_directory.h"
#include "output/html.h"
#include "profile/peak_file.h"
#include "output/plain.h"
#include "output/plots.h"
#include "profile/run_directory.h"

#define MOST_PLOTS 16
#define MOST_RANKS_PER_NODE 65536

struct wanted_plot {
	enum plot plot;
	const char *path;
};

struct settings {
	const char *directory, *html, *peak;
	void (*print)(FILE *stream, const struct sheet *sheet);
	struct wanted_plot plot[MOST_PLOTS];
	size_t plots;
	unsigned per_node; /* 0 if it is not given */
};

static const char *file_argument(const char *option)
{
	if (!*optarg || strcmp(optarg, "-") == 0)
		cli_misuse("%s needs the name of a file", option);
	return optarg;
}

static struct wanted_plot parse_plot(char *text)
{
	struct wanted_plot wanted = { 0 };
	char *equals = strchr(text, '=');

	if (!equals)
		cli_misuse("--plot takes a plot and a file, as in --plot roofline=roofline.pdf");
	*equals = '\0';
	text = zen_trim(text);
	wanted.path = zen_trim(equals + 1);
	while (wanted.plot < PLOTS && !zen_same_word(text, plot_name(wanted.plot)))
		wanted.plot++;
	if (wanted.plot == PLOTS)
		cli_misuse("unknown plot \"%.64s\"; choose timeline, roofline or regions", text);
	if (picture_of(wanted.path) == PICTURES)
		cli_misuse(
			"a plot's file must end in .svg, .png, .pdf or .gp, and \"%.160s\" does not",
			wanted.path);
	return wanted;
}

static unsigned parse_per_node(char *text)
{
	uint64_t number;

	if (!zen_parse_number(zen_trim(text), &number) || !number || number > MOST_RANKS_PER_NODE)
		cli_misuse("--ranks-per-node takes a whole number from 1 to %d",
			   MOST_RANKS_PER_NODE);
	return (unsigned)number;
}

static void set_format(struct settings *s, void (*print)(FILE *stream, const struct sheet *sheet))
{
	if (s->print != plain_print && s->print != print)
		cli_misuse("give --csv or --json, not both");
	s->print = print;
}

static void parse(struct settings *s, int argc, char **argv)
{
	static const struct option options[] = {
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

	*s = (struct settings){ .print = plain_print };
	while ((option = cli_option(argc, argv, "h", options)) != -1) {
		if (option == 'c' || option == 'j')
			set_format(s, option == 'c' ? export_csv : export_json);
		else if (option == 'H')
			s->html = file_argument("--html");
		else if (option == 'P')
			s->peak = file_argument("--peak");
		else if (option == 'n')
			s->per_node = parse_per_node(optarg);
		else if (s->plots < MOST_PLOTS)
			s->plot[s->plots++] = parse_plot(optarg);
		else
			cli_misuse("give at most %d plots", MOST_PLOTS);
	}
	s->directory = cli_argument(argc, argv, 1);
	if (!s->directory || !*s->directory)
		cli_misuse("name the directory that run wrote, or a papi_hl_output");
}

static bool holds(const char *directory, const char *pattern)
{
	struct paths paths = paths_find(directory, pattern);
	bool found = paths.count;

	paths_free(&paths);
	return found;
}

static bool read_job(struct sheet *sheet, const struct settings *s, struct zen_error *err)
{
	DIR *listing = opendir(s->directory);
	struct paths files;
	bool fine;

	if (!listing)
		return !zen_fail(err, ZEN_ESYSTEM, "cannot read the directory %s: %s", s->directory,
				 strerror(errno));
	closedir(listing);
	if (holds(s->directory, "run.json") || holds(s->directory, "ranks/0/rank.jsonl"))
		return run_directory_read(sheet, s->directory, s->per_node, err);

	/* PAPI_OUTPUT_DIRECTORY names the directory above PAPI_hl's own. */
	files = paths_find(s->directory, HL_FILES);
	if (!files.count)
		files = paths_find(s->directory, "papi_hl_output/" HL_FILES);
	fine = files.count ? hl_directory_read(sheet, &files, s->per_node, err)
			   : !zen_fail(err, ZEN_EABSENT,
				       "%s holds neither run's run.json nor PAPI_hl's rank_N.json",
				       s->directory);
	paths_free(&files);
	return fine;
}

static bool write_picture(const struct drawing *drawing, const char *path)
{
	enum picture picture = picture_of(path);
	struct zen_error err;
	char *bytes, *script;
	FILE *stream;
	size_t size;

	if (picture == PICTURE_SCRIPT)
		return gnuplot_save(drawing, PICTURE_PDF, path);
	bytes = gnuplot_draw(drawing, picture, &size, &err);
	if (!bytes) {
		script = text_new("%.*s.gp", (int)(strrchr(path, '.') - path), path);
		if (gnuplot_save(drawing, picture, script))
			pr_err("%s, so %s is not drawn; %s has the script and data", err.text, path,
			       script);
		free(script);
		return false;
	}
	stream = file_create(path);
	if (stream)
		fwrite(bytes, size, 1, stream);
	free(bytes);
	return stream && file_close(stream, path);
}

static bool write_plot(const struct sheet *sheet, const struct wanted_plot *wanted)
{
	struct figure figure = plot_make(sheet, wanted->plot);
	bool drawn = figure.drawing.commands;
	bool fine = drawn && write_picture(&figure.drawing, wanted->path);

	if (figure.lacks)
		pr_err("%s%s: %s", wanted->path, drawn ? "" : " is not drawn", figure.lacks);
	free(figure.drawing.commands);
	return fine;
}

static int run(int argc, char **argv)
{
	struct settings s;
	struct zen_error err;
	struct sheet *sheet;
	bool fine;

	parse(&s, argc, argv);
	sheet = sheet_new();
	if (!read_job(sheet, &s, &err) || (s.peak && !peak_file_read(sheet, s.peak, &err))) {
		pr_err("%s", err.text);
		sheet_free(sheet);
		return EXIT_NO;
	}
	figures_finish(sheet);

	/* The files come first, so that a reader that stops early, such as head, loses none. */
	fine = !s.html || html_write(sheet, s.html);
	for (size_t i = 0; i < s.plots; i++)
		fine &= write_plot(sheet, &s.plot[i]);
	s.print(stdout, sheet);
	sheet_free(sheet);
	return fine ? EXIT_FINE : EXIT_NO;
}

const struct command report_command = {
	.name = "report",
	.arguments = "DIR [--csv | --json] [--html FILE] [--plot PLOT=FILE]...\n"
		     "                              [--peak FILE] [--ranks-per-node N]",
	.summary = "What did each region of a recorded job move?",
	.help = "Prints a table of a job's regions and nodes, from the directory that run wrote or\n"
		"from PAPI_hl's papi_hl_output. Each node counts once. A figure that is not known is\n"
		"n/a, with a note. Exits with 1 if there is no report, or a file was not written.\n\n"
		"      --csv            print CSV in place of the table\n"
		"      --json           print one JSON object in place of the table\n"
		"      --html FILE      also write one page with the table and the plots\n"
		"      --plot PLOT=FILE also draw timeline, roofline or regions with gnuplot; FILE\n"
		"                       ends in .svg, .png or .pdf, or in .gp for the script\n"
		"      --peak FILE      compare with the ceilings that peak -o FILE measured\n"
		"      --ranks-per-node N\n"
		"                       for papi_hl_output: ranks 0 to N-1 shared a node, and so on\n",
	.run = run,
};
