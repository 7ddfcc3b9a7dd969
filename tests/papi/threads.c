// SPDX-License-Identifier: BSD-3-Clause
/* A set in each thread, as tools have. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "common.h"

#include <pthread.h>

#define THREADS 256

static pthread_barrier_t barrier;

/* PAPI's own tables are not safe to grow in parallel, and ThreadSanitizer cannot see its locks. */
static pthread_mutex_t papi_core = PTHREAD_MUTEX_INITIALIZER;

struct worker {
	pthread_t thread;
	const char *events;
	bool abandon; /* exits with its set running, and without unregistering */
	int failures;
	long long value[2];
};

static int register_and_make_set(const char *events)
{
	int set;

	pthread_mutex_lock(&papi_core);
	assert_ok(PAPI_register_thread());
	set = make_set(events);
	pthread_mutex_unlock(&papi_core);
	return set;
}

static void unregister(void)
{
	pthread_mutex_lock(&papi_core);
	assert_ok(PAPI_unregister_thread());
	pthread_mutex_unlock(&papi_core);
}

static void *count_one_region(void *arg)
{
	struct worker *worker = arg;
	int set = register_and_make_set(worker->events);

	pthread_barrier_wait(&barrier);
	worker->failures += PAPI_start(set) != PAPI_OK;
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	worker->failures += PAPI_read(set, worker->value) != PAPI_OK;
	pthread_barrier_wait(&barrier);
	if (!worker->abandon)
		unregister();
	return NULL;
}

/* Returns the descriptors that were open while all @count were counting. */
static unsigned long run_workers(struct worker *worker, unsigned count)
{
	unsigned long descriptors;

	pthread_barrier_init(&barrier, NULL, count + 1);
	for (unsigned i = 0; i < count; i++)
		assert_int_equal(
			pthread_create(&worker[i].thread, NULL, count_one_region, &worker[i]), 0);
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	descriptors = fake_stats().descriptors;
	fake_inject(FAKE_UMC, FAKE_ALL, CAS_READ, 3);
	fake_inject(FAKE_UMC, FAKE_ALL, CAS_WRITE, 1);
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	for (unsigned i = 0; i < count; i++)
		pthread_join(worker[i].thread, NULL);
	for (unsigned i = 0; i < count; i++)
		assert_int_equal(worker[i].failures, 0);
	pthread_barrier_destroy(&barrier);
	return descriptors;
}

TEST(threads_with_the_same_events_in_any_order_use_the_counters_of_one)
{
	static struct worker worker[THREADS];

	boot("genoa");
	for (int i = 0; i < THREADS; i++)
		worker[i].events = i % 2 ? "amd_df:::DRAM_WRITE_BYTES,amd_df:::DRAM_READ_BYTES"
					 : "amd_df:::DRAM_READ_BYTES,amd_df:::DRAM_WRITE_BYTES";
	assert_int_equal(run_workers(worker, THREADS), 48);
	for (int i = 0; i < THREADS; i++) {
		assert_int_equal(worker[i].value[i % 2], 3 * 24 * 64);
		assert_int_equal(worker[i].value[1 - i % 2], 24 * 64);
	}
	assert_int_equal(fake_stats().descriptors, 0);
}

TEST(threads_with_once_sum_to_the_node)
{
	struct worker worker[12];
	long long sum = 0;

	boot("genoa");
	for (size_t i = 0; i < LENGTH(worker); i++)
		worker[i] = (struct worker){ .events = "amd_df:::DRAM_READ_BYTES:once" };
	assert_int_equal(run_workers(worker, LENGTH(worker)), 24);
	for (size_t i = 0; i < LENGTH(worker); i++)
		sum += worker[i].value[0];
	assert_int_equal(sum, 3 * 24 * 64);
}

TEST(shutdown_closes_what_dead_threads_left_running)
{
	struct worker worker[3];

	boot("genoa");
	for (size_t i = 0; i < LENGTH(worker); i++)
		worker[i] =
			(struct worker){ .events = "amd_df:::DRAM_READ_BYTES", .abandon = true };
	run_workers(worker, LENGTH(worker));
	assert_int_equal(fake_stats().enabled_groups, 24);
	PAPI_shutdown();
	assert_int_equal(fake_stats().descriptors, 0);
}

static void *churn(void *arg)
{
	struct worker *worker = arg;
	int set = register_and_make_set(worker->events);

	pthread_barrier_wait(&barrier);
	for (int i = 0; i < 100; i++) {
		worker->failures += PAPI_start(set) != PAPI_OK;
		fake_inject(FAKE_UMC, 0, CAS_READ, 1);
		worker->failures += PAPI_accum(set, worker->value) != PAPI_OK;
		worker->failures += PAPI_stop(set, NULL) != PAPI_OK;
	}
	pthread_barrier_wait(&barrier);
	unregister();
	return NULL;
}

TEST(one_threads_start_reset_and_stop_do_not_disturb_another)
{
	struct worker worker[8];
	int set;

	boot("genoa-4-channels");
	set = start_set("amd_df:::umc_cas_cmd.rd");
	pthread_barrier_init(&barrier, NULL, LENGTH(worker));
	for (size_t i = 0; i < LENGTH(worker); i++) {
		worker[i] = (struct worker){ .events = i % 2 ? "amd_df:::umc_cas_cmd.rd"
							     : "amd_df:::umc_cas_cmd.wr:once" };
		assert_int_equal(pthread_create(&worker[i].thread, NULL, churn, &worker[i]), 0);
	}
	for (size_t i = 0; i < LENGTH(worker); i++)
		pthread_join(worker[i].thread, NULL);
	pthread_barrier_destroy(&barrier);
	for (size_t i = 0; i < LENGTH(worker); i++) {
		assert_int_equal(worker[i].failures, 0);
		assert_in_range(worker[i].value[0], i % 2 * 100, i % 2 * 800);
	}
	assert_int_equal(value_of(set, 0), 800);
}

int thread_tests(void)
{
	const struct CMUnitTest tests[] = {
		PAPI_TEST(threads_with_the_same_events_in_any_order_use_the_counters_of_one),
		PAPI_TEST(threads_with_once_sum_to_the_node),
		PAPI_TEST(shutdown_closes_what_dead_threads_left_running),
		PAPI_TEST(one_threads_start_reset_and_stop_do_not_disturb_another),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
