/* SPDX-License-Identifier: BSD-3-Clause */
/* What every command shares: its entry and its options. */
#ifndef ZEN_CLI_CLI_H
#define ZEN_CLI_CLI_H

#include <getopt.h>
#include <stdint.h>

#include "util/util.h"

struct command {
	const char *name;
	const char *arguments; /* for the usage line */
	const char *summary;
	const char *help;
	int (*run)(int argc, char **argv); /* returns the exit status */
};

extern const struct command doctor_command, list_command, explain_command, stat_command,
	verify_command, capture_command, run_command, report_command, peak_command;

/* Runs @command, whose name is @argv[0], and returns its exit status. */
int cli_run(const struct command *command, int argc, char **argv);

/* getopt_long(), for options that include h for --help. Exits after that, or a wrong option. */
int cli_option(int argc, char **argv, const char *letters, const struct option *options);

/* Reads the options of a command that has only --machine, and returns that FILE or NULL. */
const char *cli_machine_option(int argc, char **argv);

#define CLI_MACHINE_HELP "  -m, --machine FILE   answer for a captured machine, not this one\n"

/* The argument after the options, or NULL if there is none. Exits if there are over @most. */
const char *cli_argument(int argc, char **argv, int most);

/* Reads -I's milliseconds between reads, and returns nanoseconds. Exits if they are wrong. */
uint64_t cli_interval(char *text);

/* Prints an error and the usage line, and exits. */
_Noreturn void cli_misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
