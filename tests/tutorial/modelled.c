// SPDX-License-Identifier: BSD-3-Clause
/*
 * examples/heat.c as the guest's model sees it. It has the same functions, but they only tell the
 * model what the real ones would move on two EPYC 9654 in NPS4, and wait as long as that would
 * take. A page lies in the NUMA node of the thread that first wrote to it; without MENDED, in node
 * 0.
 */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../guest/model.h"

#define CELLS (16384.0 * 16384)
#define GRID (CELLS * sizeof(double))
#define LINE 64
#define NUMA_NODES 8 /* in the guest, CPU N is in node N */
#define SLICE_SECONDS 0.05

/* Assumed: 80% of three channels of DDR5-4800, and 40% of a core's 38.4 Gflop/s. */
#define NODE_BYTES_PER_S 92e9
#define THREAD_BYTES_PER_S 10e9
#define THREAD_FLOPS_PER_S 15e9

#ifdef MENDED
#define NODES_USED NUMA_NODES
#else
#define NODES_USED 1
#endif

static double threads;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void sleep_until(double seconds)
{
	struct timespec time = { (time_t)seconds, (long)(fmod(seconds, 1) * 1e9) };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

/* In lines a second: from the L3s of both sockets, to the nodes that are used. */
static void set_flows(double reads, double writes)
{
	char command[1024];

	snprintf(command, sizeof(command),
		 "flow l3 0 ff04 %1$.0f l3 0 104 %2$.0f l3 4 ff04 %1$.0f l3 4 104 %2$.0f",
		 1.25 * reads / 2, reads / 2);
	for (int node = 0; node < NODES_USED; node++)
		snprintf(command + strlen(command), sizeof(command) - strlen(command),
			 " dram %d read %.0f dram %d write %.0f", node, reads / NODES_USED, node,
			 writes / NODES_USED);
	model_command(command);
}

static void tell_core(double reads, double flops)
{
	FILE *core = fopen("/proc/amd_core_inject", "w");

	if (!core ||
	    fprintf(core, "843 %1$.0f 844 %1$.0f 100000865 %1$.0f 103 %2$.0f", reads, flops) < 0 ||
	    fclose(core))
		err(1, "the model of the core");
}

/* Takes as long as its bytes or its flops need, whichever is longer. */
static void work(double team, double read, double written, double flops)
{
	double bandwidth = fmin(team * THREAD_BYTES_PER_S, NODES_USED * NODE_BYTES_PER_S);
	double seconds = fmax((read + written) / bandwidth, flops / (team * THREAD_FLOPS_PER_S));
	double start, told = 0;

	set_flows(read / LINE / seconds, written / LINE / seconds);
	start = now();
	while (told < seconds) {
		double until = fmin(told + SLICE_SECONDS, seconds),
		       share = (until - told) / seconds;

		tell_core(read / LINE * share, flops * share);
		sleep_until(start + until);
		told = until;
	}
	set_flows(0, 0);
}

/* A store first reads its line. */
static void fill(void)
{
	work(NODES_USED > 1 ? threads : 1, 2 * GRID, 2 * GRID, CELLS);
}

static void diffuse(void)
{
	work(threads, 20 * 2 * GRID, 20 * GRID, 20 * 4 * CELLS);
}

static void react(void)
{
	work(threads, GRID, GRID, 600 * 3 * CELLS);
}

static void step(void)
{
	diffuse();
	react();
}

int main(void)
{
	const char *text = getenv("OMP_NUM_THREADS");

	threads = text ? strtod(text, NULL) : 1;
	fill();
	for (int i = 0; i < 3; i++)
		step();
	return 0;
}
