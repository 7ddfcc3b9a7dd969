// SPDX-License-Identifier: BSD-3-Clause
#include "cli/cli.h"

#include <stdarg.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"

#define SHORTEST_INTERVAL_MS 10
#define LONGEST_INTERVAL_MS 3600000 /* well within the time that a counter takes to wrap */

static const struct command *current;

int cli_run(const struct command *command, int argc, char **argv)
{
	static char program[] = PROGRAM;

	current = command;
	argv[0] = program; /* getopt_long() begins its messages with this */
	return command->run(argc, argv);
}

static void print_usage(FILE *stream)
{
	if (current)
		fprintf(stream, "usage: " PROGRAM " %s %s\n", current->name, current->arguments);
}

static _Noreturn void exit_misused(void)
{
	print_usage(stderr);
	fprintf(stderr, "Try '" PROGRAM "%s%s --help'.\n", current ? " " : "",
		current ? current->name : "");
	exit(EXIT_USAGE);
}

int cli_option(int argc, char **argv, const char *letters, const struct option *options)
{
	int option = getopt_long(argc, argv, letters, options, NULL);

	if (option == '?')
		exit_misused();
	if (option == 'h') {
		print_usage(stdout);
		printf("\n%s  -h, --help           show this text\n", current->help);
		exit(file_close(stdout, "standard output") ? EXIT_FINE : EXIT_NO);
	}
	return option;
}

const char *cli_machine_option(int argc, char **argv)
{
	static const struct option options[] = {
		{ "machine", required_argument, NULL, 'm' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	const char *file = NULL;

	while (cli_option(argc, argv, "m:h", options) != -1) {
		file = optarg;
		if (!*file)
			cli_misuse("--machine needs the name of a capture");
	}
	return file;
}

const char *cli_argument(int argc, char **argv, int most)
{
	if (argc - optind > most)
		cli_misuse("unexpected argument \"%.64s\"", argv[optind + most]);
	return argv[optind];
}

uint64_t cli_interval(char *text)
{
	uint64_t ms;

	if (!zen_parse_number(zen_trim(text), &ms) || ms < SHORTEST_INTERVAL_MS ||
	    ms > LONGEST_INTERVAL_MS)
		cli_misuse("-I takes a whole number of milliseconds from %d to %d, not \"%.32s\"",
			   SHORTEST_INTERVAL_MS, LONGEST_INTERVAL_MS, text);
	return ms * NS_PER_MS;
}

void cli_misuse(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vpr_err(format, args);
	va_end(args);
	exit_misused();
}
