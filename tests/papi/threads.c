// SPDX-License-Identifier: BSD-3-Clause
/* A set in each thread, as tools have. */
#include "common.h"

#include <pthread.h>

#include "papi_internal.h"
#include "papi_vector.h"

#define THREADS 256

extern papi_vector_t _amd_df_vector;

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

/* Our own look-up is raced: the threads call it as PAPI would, all at once. */
static int register_and_make_set(const char *events)
{
	char first[64], back[PAPI_MAX_STR_LEN];
	unsigned code = 0;
	int set;

	assert_int_equal(sscanf(events, "amd_df:::%63[^,]", first), 1);
	pthread_barrier_wait(&barrier);
	assert_ok(_amd_df_vector.ntv_name_to_code(first, &code));
	assert_ok(_amd_df_vector.ntv_code_to_name(code, back, sizeof(back)));
	assert_string_equal(back, first);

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
	for (int step = 0; step < 3; step++)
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
		fake_inject(FAKE_UMC, 0, CAS_WRITE, 1);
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
	long long writes = 0;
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
		if (i % 2)
			assert_in_range(worker[i].value[0], 100, 800);
		else
			writes += worker[i].value[0];
	}
	/* At the least, the first to own them sees its own; and no write is counted twice. */
	assert_in_range(writes, 1, 800);
	assert_int_equal(value_of(set, 0), 800);
}

static void *own_with_its_time(void *arg)
{
	struct worker *worker = arg;
	int set = register_and_make_set(worker->events);

	for (int i = 0; i < 300; i++) {
		worker->failures += PAPI_start(set) != PAPI_OK;
		fake_advance(FAKE_US);
		worker->failures += PAPI_stop(set, worker->value) != PAPI_OK;
		worker->failures += worker->value[0] != worker->value[1];
	}
	unregister();
	return NULL;
}

TEST(an_event_and_its_time_have_one_owner)
{
	struct worker worker[8];

	boot("ryzen");
	fake_flow(FAKE_UMC, FAKE_ALL, CAS_READ, 1);
	pthread_barrier_init(&barrier, NULL, LENGTH(worker));
	for (size_t i = 0; i < LENGTH(worker); i++) {
		worker[i] = (struct worker){
			.events = "amd_df:::umc_cas_cmd.rd:channel=0:once,"
				  "amd_df:::umc_cas_cmd.rd:channel=0:once:time=enabled"
		};
		assert_int_equal(
			pthread_create(&worker[i].thread, NULL, own_with_its_time, &worker[i]), 0);
	}
	for (size_t i = 0; i < LENGTH(worker); i++)
		pthread_join(worker[i].thread, NULL);
	pthread_barrier_destroy(&barrier);
	for (size_t i = 0; i < LENGTH(worker); i++)
		assert_int_equal(worker[i].failures, 0);
}

static void *start_and_end(void *set)
{
	*(int *)set = start_set("amd_l3:::L3_MISSES:once");
	return NULL;
}

TEST(a_thread_that_ends_gives_up_its_locks_and_its_set_says_so_if_it_is_read)
{
	pthread_t thread;
	int left, next;

	boot("offline");
	assert_int_equal(pthread_create(&thread, NULL, start_and_end, &left), 0);
	pthread_join(thread, NULL);
	next = start_set("amd_l3:::L3_MISSES:once");
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	assert_int_equal(value_of(next, 0), 7);
	assert_string_equal(fake_messages(), "");
	assert_int_equal(value_of(left, 0), 7);
	assert_said("had ended and given up its locks");
}

int thread_tests(void)
{
	const struct CMUnitTest tests[] = {
		PAPI_TEST(threads_with_the_same_events_in_any_order_use_the_counters_of_one),
		PAPI_TEST(threads_with_once_sum_to_the_node),
		PAPI_TEST(shutdown_closes_what_dead_threads_left_running),
		PAPI_TEST(one_threads_start_reset_and_stop_do_not_disturb_another),
		PAPI_TEST(an_event_and_its_time_have_one_owner),
		PAPI_TEST(a_thread_that_ends_gives_up_its_locks_and_its_set_says_so_if_it_is_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
