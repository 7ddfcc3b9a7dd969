// SPDX-License-Identifier: BSD-3-Clause
/* Reads that cost less: shared snapshots, :grain, and a reset that reuses the read before it. */
#include "common.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

#define MISSES "amd_l3:::L3_MISSES"
#define DOMAINS 7 /* of the machine "offline" */
#define READERS 8
#define ROUNDS 60

static pthread_mutex_t papi_core = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static atomic_long injected, finished, errors;

static int start_under_lock(void)
{
	int set;

	pthread_mutex_lock(&papi_core);
	set = start_set(MISSES);
	pthread_mutex_unlock(&papi_core);
	return set;
}

static void take_time(void)
{
	clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){ .tv_nsec = 20000 }, NULL);
}

/* Each value must hold all that had happened when it was asked for, and nothing that had not. */
static void *inject_and_read(void *unused)
{
	int set = start_under_lock();

	pthread_barrier_wait(&barrier);
	for (int round = 0; round < ROUNDS; round++) {
		long long least, value;

		injected++;
		fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
		least = ++finished * DOMAINS;
		errors += PAPI_read(set, &value) != PAPI_OK;
		errors += value < least || value > injected * DOMAINS;
	}
	return unused;
}

TEST(threads_that_read_together_share_reads_and_none_gets_an_old_value)
{
	pthread_t thread[READERS];
	unsigned long reads;

	boot("offline");
	code_of(MISSES);
	fake_on_read(take_time);
	injected = finished = errors = 0;
	pthread_barrier_init(&barrier, NULL, READERS + 1);
	for (int i = 0; i < READERS; i++)
		assert_int_equal(pthread_create(&thread[i], NULL, inject_and_read, NULL), 0);
	reads = fake_stats().reads;
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < READERS; i++)
		pthread_join(thread[i], NULL);
	pthread_barrier_destroy(&barrier);
	assert_int_equal(errors, 0);
	assert_in_range(fake_stats().reads - reads, ROUNDS * DOMAINS,
			READERS * ROUNDS * DOMAINS - 1);
}

static sem_t stalled, resume;

static void stall(void)
{
	sem_post(&stalled);
	sem_wait(&resume);
}

static void *read_slowly(void *value)
{
	int set = start_under_lock();

	fake_interrupt_read(DOMAINS - 1, stall);
	errors += PAPI_read(set, value) != PAPI_OK;
	return NULL;
}

TEST(a_reader_that_stalls_holds_up_nobody_and_publishes_nothing_old)
{
	long long late = -1;
	pthread_t thread;
	int set;

	boot("offline");
	set = start_set(MISSES);
	sem_init(&stalled, 0, 0);
	sem_init(&resume, 0, 0);
	assert_int_equal(pthread_create(&thread, NULL, read_slowly, &late), 0);
	sem_wait(&stalled);
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	assert_int_equal(value_of(set, 0), DOMAINS);

	sem_post(&resume);
	pthread_join(thread, NULL);
	assert_int_equal(late, 1);
	assert_int_equal(value_of(set, 0), DOMAINS);
}

TEST(a_read_with_a_grain_is_at_most_that_far_behind_and_a_stop_not_at_all)
{
	unsigned long reads;
	long long value;
	int set;

	boot("offline");
	fake_flow(FAKE_L3, 0, L3_MISSES, 1);
	set = start_set(MISSES ":grain=1000");
	reads = fake_stats().reads;
	for (uint64_t ns = 10 * FAKE_US; ns <= 10 * FAKE_MS; ns += 10 * FAKE_US) {
		fake_advance(10 * FAKE_US);
		assert_int_equal(value_of(set, 0), ns - ns % FAKE_MS);
	}
	assert_int_equal(fake_stats().reads - reads, 10 * DOMAINS);

	for (int run = 0; run < 2; run++) {
		fake_advance(5 * FAKE_US);
		assert_ok(PAPI_stop(set, &value));
		assert_int_equal(value, (run ? 0 : 10 * FAKE_MS) + 5 * FAKE_US);
		assert_int_equal(value_of(set, 0), value);
		fake_advance(FAKE_US);
		assert_ok(PAPI_start(set));
	}
}

TEST(slices_with_a_grain_add_up_and_an_event_without_one_is_never_behind)
{
	long long sum = 0;
	int set;

	boot("offline");
	fake_flow(FAKE_L3, 0, L3_MISSES, 1);
	set = start_set(MISSES ":grain=100");
	for (int call = 0; call < 1000; call++) {
		fake_advance(FAKE_US);
		sum += value_of(set, 0);
		fake_advance(call == 550 ? 48 * FAKE_US : 0); /* an interrupt, within the grain */
		assert_ok(PAPI_reset(set));
	}
	fake_advance(100 * FAKE_US);
	assert_int_equal(sum + value_of(set, 0), 1148 * FAKE_US);
	drop_set(set);

	set = start_set(MISSES ":grain=100," MISSES);
	fake_advance(FAKE_US);
	assert_int_equal(value_of(set, 1), FAKE_US);
}

TEST(a_reset_after_a_stale_read_keeps_at_most_one_grain)
{
	for (uint64_t gap_us = 0; gap_us <= 1000; gap_us += 20) {
		long long value;
		int set;

		boot("offline");
		fake_flow(FAKE_L3, 0, L3_MISSES, 1);
		set = start_set(MISSES ":grain=1000");
		fake_advance(900 * FAKE_US);
		assert_int_equal(value_of(set, 0), 0);
		fake_advance(gap_us * FAKE_US);
		assert_ok(PAPI_reset(set));
		assert_ok(PAPI_stop(set, &value));
		assert_int_equal(value, gap_us < 100 ? (900 + gap_us) * FAKE_US : 0);
	}
}

/* What comes between a read and a reset @gap_ns later, and is kept for the next value. */
static long long kept(uint64_t read_ns, uint64_t gap_ns)
{
	int set;

	boot("offline");
	fake_read_cost(read_ns);
	set = start_set(MISSES);
	value_of(set, 0);
	fake_inject(FAKE_L3, 0, L3_MISSES, 1);
	fake_advance(gap_ns);
	assert_ok(PAPI_reset(set));
	return value_of(set, 0);
}

TEST(the_time_in_which_a_reset_reuses_a_read_follows_the_cost_of_one)
{
	assert_int_equal(kept(0, 9 * FAKE_US), 1);
	assert_int_equal(kept(0, 11 * FAKE_US), 0);
	assert_int_equal(kept(100 * FAKE_US, 690 * FAKE_US), 1);
	assert_int_equal(kept(100 * FAKE_US, 710 * FAKE_US), 0);
}

int sharing_tests(void)
{
	const struct CMUnitTest tests[] = {
		PAPI_TEST(threads_that_read_together_share_reads_and_none_gets_an_old_value),
		PAPI_TEST(a_reader_that_stalls_holds_up_nobody_and_publishes_nothing_old),
		PAPI_TEST(a_read_with_a_grain_is_at_most_that_far_behind_and_a_stop_not_at_all),
		PAPI_TEST(slices_with_a_grain_add_up_and_an_event_without_one_is_never_behind),
		PAPI_TEST(a_reset_after_a_stale_read_keeps_at_most_one_grain),
		PAPI_TEST(the_time_in_which_a_reset_reuses_a_read_follows_the_cost_of_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
