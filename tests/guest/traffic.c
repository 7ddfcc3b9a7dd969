// SPDX-License-Identifier: BSD-3-Clause
/*
 * Preloaded into an unchanged program, this makes modelled events happen inside its regions.
 *
 * MODEL_SCRIPT holds lines of "FUNCTION [COMMAND[; COMMAND]...]", taken in order. When the program
 * calls the function that the next line names, the model gets the commands (see model.h): after a
 * function that opens a region, and before one that closes it.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

static void follow_script(const char *function)
{
	static const char *next;
	size_t name = strlen(function), length;
	char *commands;

	if (!next)
		next = getenv("MODEL_SCRIPT");
	if (!next || strcspn(next, " \n") != name || strncmp(next, function, name) != 0)
		return;

	next += name + (next[name] == ' ');
	length = strcspn(next, "\n");
	commands = strndup(next, length);
	if (!commands)
		err(EXIT_FAILURE, "strndup");
	for (char *rest = commands; rest;)
		model_command(strsep(&rest, ";"));
	free(commands);
	next += length + (next[length] == '\n');
}

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

int PAPI_stop(int set, long long *values)
{
	follow_script(__func__);
	return REAL(PAPI_stop)(set, values);
}

int PAPI_hl_region_begin(const char *region)
{
	int status = REAL(PAPI_hl_region_begin)(region);

	follow_script(__func__);
	return status;
}

int PAPI_hl_region_end(const char *region)
{
	follow_script(__func__);
	return REAL(PAPI_hl_region_end)(region);
}

/* Open MPI's communicators are pointers. */
int MPI_Barrier(void *communicator)
{
	int status = REAL(MPI_Barrier)(communicator);

	follow_script(__func__);
	return status;
}
