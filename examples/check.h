/* SPDX-License-Identifier: BSD-3-Clause */
/* Error handling for the examples: a call that failed must never pass for a count of zero. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include <papi.h>

/* Ends the program unless @status is PAPI_OK. The components print the cause and its remedy. */
static inline void check(int status, const char *what)
{
	if (status == PAPI_OK)
		return;
	fprintf(stderr, "%s: %s\n", what, PAPI_strerror(status));
	exit(EXIT_FAILURE);
}

/* Initialises PAPI, and ends the program with the reason if @component cannot count here. */
static inline void init_papi(const char *component)
{
	int version = PAPI_library_init(PAPI_VER_CURRENT);
	const PAPI_component_info_t *info;

	check(version == PAPI_VER_CURRENT ? PAPI_OK : version, "PAPI_library_init");
	info = PAPI_get_component_info(PAPI_get_component_index(component));
	if (info && !info->disabled)
		return;
	fprintf(stderr, "%s: %s\n", component,
		info ? info->disabled_reason : "not in this libpapi");
	exit(EXIT_FAILURE);
}

#endif
