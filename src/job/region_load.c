// SPDX-License-Identifier: BSD-3-Clause
#include "job/region_load.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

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

static struct load sample(uint64_t started, double job_ns, double seen_ns)
{
	uint64_t before = thread_cpu_ns(), window;
	struct load load = {
		.started = started, .idle_ns = idle_ns(), .began = table_now(), .seen_ns = seen_ns
	};
	struct timespec collector;

	window = WINDOW_OVER_COST * (thread_cpu_ns() - before);
	window = MIN(window, (load.began - started) / AGE_OVER_WINDOW);
	load.due = load.began + MAX(SHORTEST_WINDOW_NS, MIN(window, LONGEST_WINDOW_NS));
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &collector);
	load.collector_ns = (double)collector.tv_sec * NS_PER_S + (double)collector.tv_nsec;
	load.job_ns = isnan(job_ns) ? seen_ns : job_ns;
	return load;
}

void load_start(struct load *load)
{
	*load = sample(table_now(), 0, 0);
}

/* Once others have been seen, it takes a whole window with next to no sign of them to end that. */
void load_judge(struct load *load, double job_ns, double seen_ns)
{
	struct load now = sample(load->started, job_ns, seen_ns);
	double ns = (double)(now.began - load->began), job = now.job_ns - load->job_ns;
	double cpus = (double)sysconf(_SC_NPROCESSORS_ONLN);
	double busy = ns * cpus - (now.idle_ns - load->idle_ns);
	double others = busy - job - (now.collector_ns - load->collector_ns);
	double background = (BACKGROUND_CPUS + BACKGROUND_OF_EACH * cpus) * ns;

	if (load->others_ran)
		now.others_ran = ns < SHORTEST_WINDOW_NS || !(others <= background);
	else
		now.others_ran = !(others <= background + RESOLUTION_NS);
	now.unseen_ran =
		job - (now.seen_ns - load->seen_ns) > UNSEEN_OF_JOB * job + RESOLUTION_NS &&
		now.job_ns - now.seen_ns > RESOLUTION_NS;
	*load = now;
}

bool load_missed_threads(const struct load *load)
{
	return load->job_ns - load->seen_ns > UNSEEN_OF_JOB * load->job_ns + 2 * RESOLUTION_NS;
}
