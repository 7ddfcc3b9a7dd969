// SPDX-License-Identifier: BSD-3-Clause
/* papi_amd_uncore: chooses the command. */
#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/cli.h"
#include "util/nearest.h"

static const struct command *const commands[] = {
	&doctor_command,  &list_command, &explain_command, &stat_command, &verify_command,
	&capture_command, &run_command,	 &report_command,  &peak_command,
};

static void print_help(FILE *stream)
{
	fputs("usage: " PROGRAM " COMMAND [OPTION]...\n\n"
	      "Counts DRAM and L3 traffic on AMD Zen, as PAPI's amd_df and amd_l3 components do.\n\n",
	      stream);
	for (size_t i = 0; i < ZEN_COUNT(commands); i++)
		fprintf(stream, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
	fputs("\nEach command takes --help, and --version gives the version.\n"
	      "Exit status: 0 fine, 1 the answer is no, 2 wrong usage.\n",
	      stream);
}

static const struct command *find_command(const char *name)
{
	struct nearest nearest = { 0 };

	for (size_t i = 0; i < ZEN_COUNT(commands); i++) {
		if (zen_same_word(name, commands[i]->name))
			return commands[i];
		nearest_offer(&nearest, name, commands[i]->name, commands[i]->name);
	}
	if (*name == '-')
		cli_misuse("the command comes before \"%.64s\"", name);
	if (nearest.answer)
		cli_misuse("unknown command \"%.64s\"; did you mean %s?", name, nearest.answer);
	cli_misuse("unknown command \"%.64s\"", name);
}

static int run(int argc, char **argv)
{
	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
		print_help(stdout);
		return EXIT_FINE;
	}
	if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0) {
		puts(PROGRAM " " ZEN_VERSION);
		return EXIT_FINE;
	}
	return cli_run(find_command(argv[1]), argc - 1, argv + 1);
}

/* Or the next file to be opened would take the place of a closed stream. A command sees it closed.
 */
static void reserve_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
}

int main(int argc, char **argv)
{
	int status;

	reserve_standard_descriptors();
	/* Only the character set: numbers keep their point, for the programs that read them. */
	setlocale(LC_CTYPE, "");
	status = run(argc, argv);
	return file_close(stdout, "standard output") || status ? status : EXIT_NO;
}
