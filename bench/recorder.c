// SPDX-License-Identifier: BSD-3-Clause
/*
 * What the recorder costs a program, on a stand-in for two Genoa sockets' memory controllers. With
 * arguments, this is that program.
 */
#include <dlfcn.h>
#include <papi.h>
#include <pthread.h>
#include <stdarg.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench.h"
#include "stand_in.h"

#define CONTROLLERS 24
#define RUN "rm -rf out; \"$top_builddir/papi_amd_uncore\" run -g mem -o out "
#define SELF "\"$top_builddir/bench/recorder\" "
#define PAPI_HL "PAPI_EVENTS=amd_df:::DRAM_READ_BYTES,amd_df:::DRAM_WRITE_BYTES "

#define REGION_US 100
#define WORK_SECONDS 5
#define MOST_THREADS 1000

static int (*begin)(const char *) = PAPI_hl_region_begin;
static int (*end)(const char *) = PAPI_hl_region_end;

/* Returns the CPU nanoseconds of a call, among @nr_names empty regions. */
static double mark(long calls, long nr_names)
{
	char name[32] = "region";
	uint64_t start = 0;

	for (long i = -1; i < calls; i++) {
		if (!i)
			start = thread_cpu_ns();
		if (nr_names > 1)
			snprintf(name, sizeof(name), "region %ld", (i + 1) % nr_names);
		must(begin(name));
		must(end(name));
	}
	return (double)(thread_cpu_ns() - start) / (double)calls;
}

/*
 * Returns the whole time as a percentage over that of the work. A second run without the recorder
 * would differ from this one by more than the recorder does.
 */
static double mark_work(long calls)
{
	double start = now_us(), work = 0;

	for (long i = 0; i < calls; i++) {
		double from, now;

		must(begin("region"));
		from = now_us();
		do
			now = now_us();
		while (now < from + REGION_US);
		work += now - from;
		must(end("region"));
	}
	return 100 * ((now_us() - start) / work - 1);
}

static void *mark_in_thread(void *barrier)
{
	mark(1000, 10);
	pthread_barrier_wait(barrier);
	return NULL;
}

static void mark_in_threads(unsigned nr_threads)
{
	pthread_t threads[MOST_THREADS];
	pthread_barrier_t barrier;

	pthread_barrier_init(&barrier, NULL, nr_threads);
	for (unsigned i = 0; i < nr_threads; i++)
		if (pthread_create(&threads[i], NULL, mark_in_thread, &barrier))
			errx(1, "no thread");
	for (unsigned i = 0; i < nr_threads; i++)
		pthread_join(threads[i], NULL);
}

static void use_likwid(void)
{
	void *likwid = dlopen("liblikwid.so", RTLD_NOW);

	if (!likwid)
		errx(1, "%s", dlerror());
	((void (*)(void))dlsym(likwid, "likwid_markerInit"))();
	begin = dlsym(likwid, "likwid_markerStartRegion");
	end = dlsym(likwid, "likwid_markerStopRegion");
}

/* It skips the exit, where PAPI_hl would write every call to a file. */
static void be_the_program(char **argv)
{
	if (strcmp(argv[1], "likwid") == 0)
		use_likwid();
	if (strcmp(argv[1], "threads") == 0)
		mark_in_threads((unsigned)atoi(argv[2]));
	else if (strcmp(argv[1], "work") == 0)
		printf("figure %f\n", mark_work(atol(argv[2])));
	else
		printf("figure %f\n", mark(atol(argv[2]), atol(argv[3])));
	fflush(stdout);
	_exit(0);
}

struct cost {
	double figure;	    /* that the program printed, or 0 */
	double cpu_seconds; /* of all the processes */
	double kib;	    /* of the largest */
};

/* The collector outlives its parent, so this process adopts it. */
static __attribute__((format(printf, 1, 2))) struct cost measure(const char *format, ...)
{
	struct cost cost = { 0 };
	char command[1024], line[256] = "";
	struct rusage usage;
	va_list args;
	FILE *output;

	va_start(args, format);
	vsnprintf(command, sizeof(command), format, args);
	va_end(args);
	strncat(command, " && echo done", sizeof(command) - strlen(command) - 1);
	output = popen(command, "r"); /* NOLINT(cert-env33-c) */
	while (output && fgets(line, sizeof(line), output))
		if (strncmp(line, "figure ", 7) == 0)
			cost.figure = strtod(line + 7, NULL);
	if (!output || strcmp(line, "done\n") != 0)
		errx(1, "this failed: %s", command);
	while (wait4(-1, NULL, 0, &usage) > 0) {
		cost.cpu_seconds += (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
				    (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
		cost.kib = (double)usage.ru_maxrss > cost.kib ? (double)usage.ru_maxrss : cost.kib;
	}
	pclose(output);
	return cost;
}

static double file_bytes(void)
{
	return measure("echo figure $(cat out/nodes/*.regions | wc -c)").figure;
}

static void measure_calls(void)
{
	struct cost few = measure(RUN SELF "marked 10000 1");
	double few_bytes = file_bytes();
	struct cost many = measure(RUN SELF "marked 100000000 1");
	double many_bytes = file_bytes();
	double papi = measure(PAPI_HL SELF "marked 2000 1").figure;
	double likwid =
		measure("likwid-perfctr -C 0 -g CLOCK -m " SELF "likwid 10000 1 2>&1; :").figure;

	report("a begin and end, of PAPI_hl's", 100 * many.figure / papi, 10, "%");
	printf("  %.0f ns, with the reads that the default allows; PAPI_hl's take %.0f ns\n",
	       many.figure, papi);
	if (likwid)
		printf("  LIKWID's markers take %.0f ns\n", likwid);
	else
		printf("  LIKWID's markers do not run here\n");
	report("memory for 1e8 calls, over that for 1e4", many.kib / few.kib, 1.25, "times");
	report("the regions' file for 1e8 calls, over that for 1e4", many_bytes / few_bytes, 1.25,
	       "times");
	printf("  %.0f against %.0f KiB in the largest process; %.0f against %.0f bytes\n",
	       many.kib, few.kib, many_bytes, few_bytes);
}

/* @command takes the size from $n. */
static void measure_growth(const char *what, const char *command, int size)
{
	double run[2], read[2];
	char title[64];

	for (int i = 0; i < 2; i++) {
		run[i] = measure("n=%d; %s", i ? 10 * size : size, command).cpu_seconds;
		read[i] =
			measure("for i in 1 2 3 4 5; do \"$top_builddir/papi_amd_uncore\" report out "
				"--json >/dev/null; done")
				.cpu_seconds;
	}
	snprintf(title, sizeof(title), "run's CPU time for %d %s, over %d", 10 * size, what, size);
	report(title, run[1] / run[0], 10, "times");
	report("  and report's", read[1] / read[0], 10, "times");
}

int main(int argc, char **argv)
{
	char directory[] = "/tmp/recorder-XXXXXX";

	if (argc > 2)
		be_the_program(argv);
	stand_in_controllers(CONTROLLERS, sysconf(_SC_NPROCESSORS_ONLN) > 1);
	if (!mkdtemp(directory) || chdir(directory) || prctl(PR_SET_CHILD_SUBREAPER, 1))
		err(1, "%s", directory);
	measure_calls();
	report("a program of 100 us regions, slower by",
	       measure(RUN SELF "work %d", WORK_SECONDS * 1000000 / REGION_US).figure, 2.5, "%");
	measure_growth("threads", RUN SELF "threads $n", MOST_THREADS / 10);
	measure_growth("regions", RUN SELF "marked $((100 * n)) $n", 1000);
	measure_growth(
		"ranks",
		"rm -rf out; for rank in $(seq 0 $((n - 1))); do SLURM_JOB_ID=$$ SLURM_STEP_ID=0 "
		"SLURM_PROCID=$rank SLURM_STEP_NUM_TASKS=$n \"$top_builddir/papi_amd_uncore\" run "
		"-g mem -o out sh -c 'sleep 1; exec \"$0\" marked 10000 100' " SELF "& done; wait",
		12);
	measure("rm -r %s", directory);
	return 0;
}
