// SPDX-License-Identifier: BSD-3-Clause
/*
 * How many perf reads it takes to serve 128 threads that leave a barrier together, on the fake
 * kernel. Each read of a group takes real time, in which its thread sleeps as if for another CPU.
 */
#include <pthread.h>
#include <time.h>

#include "../tests/fake/kernel.h"
#include "bench.h"

#define READERS 128
#define GROUPS 24
#define BARRIERS 50

static pthread_barrier_t barrier;
static pthread_mutex_t papi_core = PTHREAD_MUTEX_INITIALIZER;

static void take_time(void)
{
	clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){ .tv_nsec = 50000 }, NULL);
}

static unsigned long thread_id(void)
{
	return (unsigned long)pthread_self();
}

static void *read_at_barriers(void *unused)
{
	int set = PAPI_NULL;
	long long value;

	pthread_mutex_lock(&papi_core);
	must(PAPI_create_eventset(&set));
	must(PAPI_add_named_event(set, "amd_df:::DRAM_BYTES"));
	must(PAPI_start(set));
	pthread_mutex_unlock(&papi_core);
	pthread_barrier_wait(&barrier);
	for (long long round = 1; round <= BARRIERS; round++) {
		pthread_barrier_wait(&barrier);
		must(PAPI_read(set, &value));
		if (value != round * 64 * GROUPS)
			errx(1, "a shared read gave %lld in round %lld", value, round);
		pthread_barrier_wait(&barrier);
	}
	return unused;
}

int main(void)
{
	pthread_t thread[READERS];
	unsigned long reads;

	fake_boot("genoa");
	must(PAPI_library_init(PAPI_VER_CURRENT));
	must(PAPI_thread_init(thread_id));
	pthread_barrier_init(&barrier, NULL, READERS + 1);
	for (int i = 0; i < READERS; i++)
		if (pthread_create(&thread[i], NULL, read_at_barriers, NULL))
			errx(1, "cannot start %d threads", READERS);
	pthread_barrier_wait(&barrier);

	fake_on_read(take_time);
	reads = fake_stats().reads;
	for (int round = 0; round < BARRIERS; round++) {
		fake_inject(FAKE_UMC, FAKE_ALL, 0xa, 1);
		pthread_barrier_wait(&barrier);
		pthread_barrier_wait(&barrier);
	}
	reads = fake_stats().reads - reads;
	for (int i = 0; i < READERS; i++)
		pthread_join(thread[i], NULL);
	putchar('\n');
	report("perf reads for 128 readers at a barrier", (double)reads / BARRIERS / GROUPS, 3,
	       "snapshots");
	return 0;
}
