// SPDX-License-Identifier: BSD-3-Clause
/*
 * The low-level API: the node's DRAM traffic during one second, and how much of it was measured
 * rather than estimated.
 *
 *     cc low_level.c -o low_level $(pkg-config --cflags --libs papi)
 */
#include <unistd.h>

#include "check.h"

enum {
	BYTES,
	ENABLED,
	RUNNING,
	EVENTS
};

static const char *const names[EVENTS] = {
	[BYTES] = "amd_df:::DRAM_BYTES",
	[ENABLED] = "amd_df:::DRAM_BYTES:time=enabled",
	[RUNNING] = "amd_df:::DRAM_BYTES:time=running",
};

int main(void)
{
	long long value[EVENTS];
	int set = PAPI_NULL;

	init_papi("amd_df");
	check(PAPI_create_eventset(&set), "PAPI_create_eventset");
	for (int i = 0; i < EVENTS; i++)
		check(PAPI_add_named_event(set, names[i]), names[i]);

	check(PAPI_start(set), "PAPI_start");
	sleep(1); /* your work goes here */
	check(PAPI_stop(set, value), "PAPI_stop");

	printf("%lld bytes, %.2f GB/s, measured %.0f%% of the time\n", value[BYTES],
	       (double)value[BYTES] / (double)value[ENABLED],
	       100.0 * (double)value[RUNNING] / (double)value[ENABLED]);

	check(PAPI_cleanup_eventset(set), "PAPI_cleanup_eventset");
	check(PAPI_destroy_eventset(&set), "PAPI_destroy_eventset");
	PAPI_shutdown();
	return EXIT_SUCCESS;
}
