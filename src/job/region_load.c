// SPDX-License-Identifier: BSD-3-Clause
#include "job/region_load.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "job/functions.h"
#include "recorder/table.h"

/* The kernel formats all of /proc/stat for each read, which takes a millisecond on a large node. */
#define SHORTEST_WINDOW_NS (200 * NS_PER_MS)
#define LONGEST_WINDOW_NS (4 * NS_PER_S)
#define WINDOW_OVER_COST 2000

/* The first windows are short, since the launcher and the other ranks are busy in them. */
#define AGE_OVER_WINDOW 4

/* A node's daemons, kernel threads and interrupts take this much: of one CPU, and of each. */
#define BACKGROUND_CPUS 0.1
#define BACKGROUND_OF_EACH 0.002
#define RESOLUTION_NS (25.0 * NS_PER_MS)

#define UNSEEN_OF_JOB 0.05

/* Idle time is exact, where the busy times are sampled at ticks. Returns NAN on failure. */
static double idle_ns(void)
{
	FILE *stat = fopen("/proc/stat", "re");
	double ticks = NAN;
	char line[256];

	if (stat && fgets(line, sizeof(line), stat) && strncmp(line, "cpu ", 4) == 0) {
		char *field = line + 4;

		for (int i = 0; i < 3; i++) /* user, nice and system */
			strtod(field, &field);
		ticks = strtod(field, &field);
		ticks += strtod(field, NULL); /* iowait */
	}
	if (stat)
		fclose(stat);
	return ticks * NS_PER_S / (double)sysconf(_SC_CLK_TCK);
}

void load_end_window(struct load *load, double job_ns)
{
	uint64_t before = thread_cpu_ns(), window;

	load->end = (struct cpu_times){ .idle_ns = idle_ns(), .job_ns = job_ns };
	load->end.at = table_now();
	load->end.collector_ns =
		(double)(clock_ns(CLOCK_PROCESS_CPUTIME_ID) + functions_server_cpu_ns());

	window = WINDOW_OVER_COST * (thread_cpu_ns() - before);
	window = MIN(window, (load->end.at - load->started) / AGE_OVER_WINDOW);
	load->due = load->end.at + MAX(SHORTEST_WINDOW_NS, MIN(window, LONGEST_WINDOW_NS));
}

void load_start(struct load *load)
{
	*load = (struct load){ .started = table_now() };
	load_end_window(load, 0);
	load->begin = load->end;
}

/* Once others have been seen, it takes a whole window with next to no sign of them to end that. */
void load_judge(struct load *load, double seen_ns)
{
	const struct cpu_times *begin = &load->begin, *end = &load->end;
	double ns = (double)(end->at - begin->at), cpus = (double)sysconf(_SC_NPROCESSORS_ONLN);
	double seen = seen_ns - begin->seen_ns, job = fmax(end->job_ns - begin->job_ns, seen);
	double busy = ns * cpus - (end->idle_ns - begin->idle_ns);
	double others = busy - job - (end->collector_ns - begin->collector_ns);
	double background = (BACKGROUND_CPUS + BACKGROUND_OF_EACH * cpus) * ns;

	if (load->others_ran)
		load->others_ran = ns < SHORTEST_WINDOW_NS || !(others <= background);
	else
		load->others_ran = !(others <= background + RESOLUTION_NS);
	load->unseen_cpus = 0;
	if (job - seen > UNSEEN_OF_JOB * job + RESOLUTION_NS &&
	    end->job_ns - seen_ns > RESOLUTION_NS)
		load->unseen_cpus = (job - seen) / ns;
	load->end.seen_ns = seen_ns;
	load->begin = load->end;
}

bool load_missed_threads(const struct load *load)
{
	const struct cpu_times *end = &load->end;

	return end->job_ns - end->seen_ns > UNSEEN_OF_JOB * end->job_ns + 2 * RESOLUTION_NS;
}
