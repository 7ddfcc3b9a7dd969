// SPDX-License-Identifier: BSD-3-Clause
/*
 * Time and memory, with real system calls. Every ratio is of two figures taken alternately.
 */
#include <linux/perf_event.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../tests/service/host.h"
#include "bench.h"
#include "stand_in.h"

#define CONTROLLERS 24
#define ROUNDS 301
#define CALLS 50 /* in each round */
#define RESTARTS 21
#define THREADS 64

static int set = PAPI_NULL;
static int single[2 * CONTROLLERS];

/* The floor: the same groups as PAPI's, opened by hand. Each leader comes before its members. */
static int bare[40 * CONTROLLERS], bare_count, bare_width;

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median(double *sample, size_t count)
{
	qsort(sample, count, sizeof(*sample), ascending);
	return sample[count / 2];
}

static double time_us(void (*operation)(void), int calls)
{
	double start = now_us();

	for (int i = 0; i < calls; i++)
		operation();
	return (now_us() - start) / calls;
}

static int open_clock(int cpu, int leader, bool group)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .size = sizeof(attr) };
	long fd;

	if (group)
		attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
				   PERF_FORMAT_TOTAL_TIME_RUNNING;
	fd = syscall(SYS_perf_event_open, &attr, -1, cpu, leader, 0);
	if (fd < 0)
		err(1, "perf_event_open (this needs root, or perf_event_paranoid at most 0)");
	return (int)fd;
}

static inline void bare_read(int fd)
{
	uint64_t buf[7];

	if (read(fd, buf, sizeof(buf)) < 0)
		err(1, "read");
}

static void floor_read(void)
{
	for (int i = 0; i < bare_count; i += bare_width)
		bare_read(bare[i]);
}

static void floor_stop_start(void)
{
	floor_read();
	for (int i = 0; i < bare_count; i += bare_width)
		ioctl(bare[i], PERF_EVENT_IOC_DISABLE, 0);
	for (int i = 0; i < bare_count; i += bare_width)
		ioctl(bare[i], PERF_EVENT_IOC_ENABLE, 0);
	floor_read();
}

/* The second half of the groups goes on @second_cpu. */
static void open_floor(int groups, int width, int second_cpu)
{
	bare_width = width;
	bare_count = groups * width;
	for (int i = 0; i < bare_count; i++)
		bare[i] = open_clock(i < bare_count / 2 ? 0 : second_cpu,
				     i % width ? bare[i - i % width] : -1, true);
}

static void finish(void)
{
	while (bare_count)
		close(bare[--bare_count]);
	PAPI_shutdown();
}

static void baseline_read(void)
{
	for (int i = 0; i < 2 * CONTROLLERS; i++)
		bare_read(single[i]);
}

static void baseline_read_reset(void)
{
	baseline_read();
	for (int i = 0; i < 2 * CONTROLLERS; i++)
		ioctl(single[i], PERF_EVENT_IOC_RESET, 0);
}

static void papi_read(void)
{
	long long value[48];

	must(PAPI_read(set, value));
}

static void papi_read_reset(void)
{
	papi_read();
	must(PAPI_reset(set));
}

static void papi_stop_start(void)
{
	must(PAPI_stop(set, NULL));
	must(PAPI_start(set));
}

static unsigned long thread_id(void)
{
	return (unsigned long)pthread_self();
}

static int start_dram(void)
{
	int own = PAPI_NULL;

	must(PAPI_create_eventset(&own));
	must(PAPI_add_named_event(own, "amd_df:::DRAM_READ_BYTES"));
	must(PAPI_add_named_event(own, "amd_df:::DRAM_WRITE_BYTES"));
	must(PAPI_start(own));
	return own;
}

static void begin(int controllers, int second_cpu)
{
	stand_in_controllers(controllers, second_cpu);
	must(init_restartable_papi());
	must(PAPI_thread_init(thread_id));
}

static void measure_reads(const char *title, int second_cpu, bool served)
{
	static void (*const operation[])(void) = { papi_read, papi_read_reset, baseline_read,
						   baseline_read_reset };
	static double ratio[LENGTH(operation)][ROUNDS], floor_us[ROUNDS];
	pid_t server;

	begin(CONTROLLERS, second_cpu);
	server = served ? host_start_for_papi() : 0;
	set = start_dram();
	if (served && host_open_files(server) < 2 * (size_t)CONTROLLERS)
		errx(1, "the service passed no counter");
	open_floor(CONTROLLERS, 2, second_cpu);
	for (int i = 0; i < 2 * CONTROLLERS; i++)
		single[i] = open_clock(i < CONTROLLERS ? 0 : second_cpu, -1, false);
	for (int round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < LENGTH(operation); i++) {
			floor_us[round] = time_us(floor_read, CALLS);
			ratio[i][round] = time_us(operation[i], CALLS) / floor_us[round];
		}
	}
	printf("\n%s: the floor is %.1f us; the baseline is %.2f x, or %.2f x with resets\n", title,
	       median(floor_us, ROUNDS), median(ratio[2], ROUNDS), median(ratio[3], ROUNDS));
	report("PAPI_read", median(ratio[0], ROUNDS), 1.05, "x floor");
	report("PAPI_read then PAPI_reset", median(ratio[1], ROUNDS), 1.10, "x floor");

	for (int i = 0; i < 2 * CONTROLLERS; i++)
		close(single[i]);
	finish();
	if (served)
		host_stop(server);
}

/* The mean of many calls, of which a few take a snapshot. */
static void measure_grain(void)
{
	static double ratio[ROUNDS];

	begin(CONTROLLERS, 0);
	set = PAPI_NULL;
	must(PAPI_create_eventset(&set));
	must(PAPI_add_named_event(set, "amd_df:::DRAM_READ_BYTES:grain=1000"));
	must(PAPI_add_named_event(set, "amd_df:::DRAM_WRITE_BYTES:grain=1000"));
	must(PAPI_start(set));
	open_floor(CONTROLLERS, 2, 0);
	for (int round = 0; round < ROUNDS; round++)
		ratio[round] = time_us(papi_read, 1000 * CALLS) / time_us(floor_read, CALLS);
	putchar('\n');
	report("PAPI_read with :grain=1000, in a loop", median(ratio, ROUNDS), 0.01, "x floor");
	finish();
}

/* Each in a new process, as a program meets it. */
static double time_init_us(bool with_ours, double *shared)
{
	int status = 1;

	if (fork() == 0) {
		double start;

		if (!with_ours) {
			must(PAPI_disable_component_by_name("amd_l3"));
			must(PAPI_disable_component_by_name("amd_df"));
		}
		start = now_us();
		must(PAPI_library_init(PAPI_VER_CURRENT));
		*shared = now_us() - start;
		_exit(with_ours && PAPI_query_named_event("amd_l3:::L3_MISSES") != PAPI_OK);
	}
	if (wait(&status) < 0 || status)
		errx(1, "PAPI did not start on the stand-in machine");
	return *shared;
}

static void measure_init(void)
{
	double *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	static double without[ROUNDS], added[ROUNDS];

	stand_in_genoa();
	for (int round = 0; round < ROUNDS; round++) {
		without[round] = time_init_us(false, shared);
		added[round] = time_init_us(true, shared) - without[round];
	}
	printf("PAPI_library_init takes %.0f us without the components, and %.0f us more with "
	       "them\n",
	       median(without, ROUNDS), median(added, ROUNDS));
	report("added to PAPI_library_init", 100 * median(added, ROUNDS) / median(without, ROUNDS),
	       5, "%");
}

/* A thread that exits leaves its set running, as under TAU. */
static void *start_in_thread(void *registered_only)
{
	must(PAPI_register_thread());
	if (!registered_only)
		start_dram();
	return NULL;
}

static double kib_per_thread(void *registered_only)
{
	size_t before = mallinfo2().uordblks;
	pthread_t thread[THREADS];

	for (int i = 0; i < THREADS; i++) {
		pthread_attr_t attr;

		/* A stack of another size is not reused, so PAPI sees a new thread each time. */
		pthread_attr_init(&attr);
		pthread_attr_setstacksize(&attr, (size_t)(i + (registered_only ? 1 : 1 + THREADS))
							 << 16);
		pthread_create(&thread[i], &attr, start_in_thread, registered_only);
		pthread_join(thread[i], NULL);
	}
	return (double)(mallinfo2().uordblks - before) / THREADS / 1024;
}

static void measure_memory(void)
{
	double thread_kib;

	begin(CONTROLLERS, 0);
	start_dram();
	thread_kib = kib_per_thread("only");
	printf("\nA thread that is only registered takes %.1f KiB\n", thread_kib);
	report("memory for each further thread's set, PAPI's share too",
	       kib_per_thread(NULL) - thread_kib, 16, "KiB");
	PAPI_shutdown();
}

static void measure_size(int controllers, int events)
{
	static double read_us[ROUNDS], read_ratio[ROUNDS], restart_us[ROUNDS],
		restart_ratio[ROUNDS];

	begin(controllers, 0);
	set = PAPI_NULL;
	must(PAPI_create_eventset(&set));
	for (int e = 0; e < events; e++) {
		char name[64];

		snprintf(name, sizeof(name), "amd_df:::UMC_RAW:event=%d", e);
		must(PAPI_add_named_event(set, name));
	}
	must(PAPI_start(set));
	open_floor(controllers * events / 4, 4, 0);
	for (int round = 0; round < ROUNDS; round++) {
		read_us[round] = time_us(papi_read, 10);
		read_ratio[round] = read_us[round] / time_us(floor_read, 10);
	}
	for (int round = 0; round < RESTARTS; round++) {
		restart_us[round] = time_us(papi_stop_start, 1);
		restart_ratio[round] = restart_us[round] / time_us(floor_stop_start, 1);
	}
	printf("| %d | %d | %.0f us, %.3f x floor | %.0f us, %.3f x floor |\n", controllers, events,
	       median(read_us, ROUNDS), median(read_ratio, ROUNDS), median(restart_us, RESTARTS),
	       median(restart_ratio, RESTARTS));
	finish();
}

/* Our share is linear if the ratio to the floor does not grow. The kernel's own need not be. */
static void measure_growth(void)
{
	printf("\n| Controllers | Events | PAPI_read | PAPI_stop and PAPI_start |\n");
	measure_size(CONTROLLERS, 4);
	measure_size(10 * CONTROLLERS, 4);
	measure_size(CONTROLLERS, 40);
}

int main(void)
{
	struct rlimit files;
	cpu_set_t first;

	CPU_ZERO(&first);
	CPU_SET(0, &first);
	if (sched_setaffinity(0, sizeof(first), &first))
		err(1, "cannot run on CPU 0");
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	setenv("PAPI_AMD_UNCORE_SERVICE", "none", 1);
	mallopt(M_ARENA_MAX, 1);
	setvbuf(stdout, NULL, _IOLBF, 0);
	close(open_clock(0, -1, false));

	measure_init();
	measure_reads("Every controller on the reader's CPU", 0, false);
	measure_reads("The same, through the service", 0, true);
	if (sysconf(_SC_NPROCESSORS_ONLN) > 1)
		measure_reads("Half of them on another CPU", 1, false);
	measure_grain();
	measure_memory();
	measure_growth();
	return 0;
}
