// SPDX-License-Identifier: BSD-3-Clause
/*
 * The high-level API: the program names its regions, and the environment chooses the events. The
 * report is papi_hl_output/rank_*.json.
 *
 *     cc high_level.c -o high_level $(pkg-config --cflags --libs papi)
 *     PAPI_EVENTS=amd_df:::DRAM_BYTES,amd_l3:::L3_MISSES ./high_level
 */
#include "check.h"

#define LENGTH (1 << 24)

static double array[LENGTH];

int main(void)
{
	double sum = 0;

	check(PAPI_hl_region_begin("fill"), "PAPI_hl_region_begin");
	for (int i = 0; i < LENGTH; i++)
		array[i] = i;
	check(PAPI_hl_region_end("fill"), "PAPI_hl_region_end");

	check(PAPI_hl_region_begin("sum"), "PAPI_hl_region_begin");
	for (int i = 0; i < LENGTH; i++)
		sum += array[i];
	check(PAPI_hl_region_end("sum"), "PAPI_hl_region_end");

	check(PAPI_hl_stop(), "PAPI_hl_stop");
	printf("sum %.0f\n", sum);
	return EXIT_SUCCESS;
}
