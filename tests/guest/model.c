// SPDX-License-Identifier: BSD-3-Clause
#include "model.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void write_file(const char *path, const char *text, size_t length)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);

	if (fd < 0 || write(fd, text, length) != (ssize_t)length)
		err(EXIT_FAILURE, "%s", path);
	close(fd);
}

static void copy_totals(const char *path)
{
	static char text[1 << 16];
	FILE *totals = fopen("/proc/amd_uncore_totals", "r");
	size_t length = totals ? fread(text, 1, sizeof(text), totals) : 0;

	if (!totals || !feof(totals))
		errx(EXIT_FAILURE, "cannot read the model's totals");
	fclose(totals);
	write_file(path, text, length);
}

static void wait_for(long milliseconds)
{
	struct timespec time = { milliseconds / 1000, milliseconds % 1000 * 1000000 };

	if (nanosleep(&time, NULL))
		err(EXIT_FAILURE, "nanosleep");
}

void model_command(const char *command)
{
	char verb[8] = "";
	int length = 0;
	const char *text;

	if (sscanf(command, "%7s %n", verb, &length) != 1)
		return;
	text = command + length;
	if (strcmp(verb, "inject") == 0)
		write_file(MODEL_DIRECTORY "inject", text, strlen(text));
	else if (strcmp(verb, "flow") == 0)
		write_file(MODEL_DIRECTORY "flow", text, strlen(text));
	else if (strcmp(verb, "sleep") == 0)
		wait_for(atol(text));
	else if (strcmp(verb, "totals") == 0)
		copy_totals(text);
	else
		errx(EXIT_FAILURE, "unknown command: %s", command);
}
