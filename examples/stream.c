// SPDX-License-Identifier: BSD-3-Clause
/*
 * Four loops in the manner of John McCalpin's STREAM, each measured as a region. The counts are the
 * whole node's. Expect more DRAM bytes than array bytes where a store first reads its cache line.
 *
 *     cc -O2 stream.c -o stream $(pkg-config --cflags --libs papi)
 *     ./stream [MIB_PER_ARRAY]
 *
 * It prints its own table. Under run, or where PAPI_EVENTS is set, it marks the loops instead:
 *
 *     papi_amd_uncore run -o out -- ./stream && papi_amd_uncore report out
 */
#include "check.h"

#define MAX_MIB (1L << 20)

static double *a, *b, *c;
static size_t length;

static void copy(void)
{
	for (size_t i = 0; i < length; i++)
		c[i] = a[i];
}

static void scale(void)
{
	for (size_t i = 0; i < length; i++)
		b[i] = 3 * c[i];
}

static void add(void)
{
	for (size_t i = 0; i < length; i++)
		c[i] = a[i] + b[i];
}

static void triad(void)
{
	for (size_t i = 0; i < length; i++)
		a[i] = b[i] + 3 * c[i];
}

static const struct loop {
	const char *name;
	void (*run)(void);
	size_t arrays;
} loops[] = {
	{ "copy", copy, 2 }, { "scale", scale, 2 }, { "add", add, 3 }, { "triad", triad, 3 }, { 0 }
};

static double *new_array(void)
{
	double *array = malloc(length * sizeof(*array));

	check(array ? PAPI_OK : PAPI_ENOMEM, "malloc");
	for (size_t i = 0; i < length; i++)
		array[i] = 1;
	return array;
}

/* An event set holds events of one component, so each of the two gets its own. */
static int new_set(const char *event)
{
	int set = PAPI_NULL;

	check(PAPI_create_eventset(&set), "PAPI_create_eventset");
	check(PAPI_add_named_event(set, event), event);
	return set;
}

static void measure(int dram, int l3, const struct loop *loop)
{
	long long bytes, misses, nanoseconds;

	check(PAPI_start(dram), "PAPI_start");
	check(PAPI_start(l3), "PAPI_start");
	nanoseconds = -PAPI_get_real_nsec();
	loop->run();
	nanoseconds += PAPI_get_real_nsec();
	check(PAPI_stop(l3, &misses), "PAPI_stop");
	check(PAPI_stop(dram, &bytes), "PAPI_stop");

	printf("%-6s %13zu %13lld %11lld %10.2f\n", loop->name,
	       loop->arrays * length * sizeof(double), bytes, misses,
	       (double)bytes / (double)nanoseconds);
}

static void measure_loops(void)
{
	int dram, l3;

	init_papi("amd_df");
	dram = new_set("amd_df:::DRAM_BYTES");
	l3 = new_set("amd_l3:::L3_MISSES");
	printf("region   array bytes    DRAM_BYTES   L3_MISSES  DRAM GB/s\n");
	for (const struct loop *loop = loops; loop->name; loop++)
		measure(dram, l3, loop);
	PAPI_shutdown();
}

static void mark_loops(void)
{
	for (const struct loop *loop = loops; loop->name; loop++) {
		check(PAPI_hl_region_begin(loop->name), "PAPI_hl_region_begin");
		loop->run();
		check(PAPI_hl_region_end(loop->name), "PAPI_hl_region_end");
	}
}

int main(int argc, char **argv)
{
	char *end = "";
	long mib = argc > 1 ? strtol(argv[1], &end, 10) : 512;

	if (argc > 2 || *end || mib < 1 || mib > MAX_MIB) {
		fprintf(stderr, "usage: stream [MIB_PER_ARRAY], from 1 to %ld\n", MAX_MIB);
		return 2;
	}
	length = ((size_t)mib << 20) / sizeof(double);
	a = new_array();
	b = new_array();
	c = new_array();

	if (getenv("PAPI_AMD_UNCORE_RECORDER") || getenv("PAPI_EVENTS"))
		mark_loops();
	else
		measure_loops();

	/* Using the result keeps the compiler from dropping the loops. */
	return a[length - 1] == 15 ? EXIT_SUCCESS : EXIT_FAILURE;
}
