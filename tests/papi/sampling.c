// SPDX-License-Identifier: BSD-3-Clause
/* PAPI_overflow and PAPI_profil. */
#include "load.h"

#include <pthread.h>
#include <signal.h>

#include "counting/process.h"

#define MISSES "amd_l3:::L3_MISSES"
#define ACCESSES "amd_l3:::L3_ACCESSES"
#define BYTES "amd_df:::DRAM_BYTES"

/* This thread's calls, by event set and by the event's place in it. */
static _Thread_local atomic_long calls[8][2];

static void count_call(int set, void *address, long long vector, void *context)
{
	int index[2], count = 2;

	if (address && context &&
	    PAPI_get_overflow_event_index(set, vector, index, &count) == PAPI_OK)
		while (count--)
			calls[set][index[count]]++;
}

static int make_sampling_set(const char *names, const char *sampled, int threshold, int flags)
{
	int set = make_set(names);

	calls[set][0] = calls[set][1] = 0;
	assert_ok(PAPI_overflow(set, code_of(sampled), threshold, flags, count_call));
	return set;
}

static int start_sampling(const char *name, int threshold, int flags)
{
	int set = make_sampling_set(name, name, threshold, flags);

	assert_ok(PAPI_start(set));
	return set;
}

TEST(both_components_get_a_call_for_each_threshold_crossed)
{
	for (int flags = 0; flags <= PAPI_OVERFLOW_FORCE_SW; flags += PAPI_OVERFLOW_FORCE_SW) {
		int l3, dram;

		boot("ryzen");
		l3 = make_sampling_set(ACCESSES "," MISSES, MISSES, 100, flags);
		assert_ok(PAPI_overflow(l3, code_of(ACCESSES), 1000, flags, count_call));
		assert_ok(PAPI_start(l3));
		dram = start_sampling(BYTES, 6400, flags);

		fake_inject(FAKE_L3, 0, L3_MISSES, 50099);
		fake_inject(FAKE_L3, 1, L3_ACCESSES, 7000);
		fake_inject(FAKE_UMC, 1, CAS_ALL, 300);
		assert_calls(&calls[l3][1], 500);
		assert_calls(&calls[l3][0], 7);
		assert_calls(&calls[dram][0], 3);
		assert_quiet(&calls[l3][1]);

		/* The remainder is kept, whatever is reset. */
		assert_ok(PAPI_reset(l3));
		fake_inject(FAKE_L3, 0, L3_MISSES, 1);
		assert_calls(&calls[l3][1], 501);
	}
}

TEST(sampling_ends_at_stop_and_begins_afresh_at_start)
{
	int set;

	boot("ryzen");
	set = start_sampling(MISSES, 100, 0);
	fake_inject(FAKE_L3, 0, L3_MISSES, 1099);
	assert_calls(&calls[set][0], 10);
	assert_ok(PAPI_stop(set, NULL));
	assert_quiet(&calls[set][0]);

	assert_ok(PAPI_start(set));
	fake_inject(FAKE_L3, 0, L3_MISSES, 199);
	assert_calls(&calls[set][0], 11);
	assert_quiet(&calls[set][0]);
	assert_ok(PAPI_stop(set, NULL));

	assert_ok(PAPI_overflow(set, code_of(MISSES), 0, 0, NULL));
	assert_ok(PAPI_start(set));
	fake_inject(FAKE_L3, 0, L3_MISSES, 1000);
	assert_quiet(&calls[set][0]);
}

TEST(the_sampled_event_is_followed_when_another_is_removed)
{
	int set;

	boot("ryzen");
	set = make_sampling_set(ACCESSES "," MISSES, MISSES, 100, 0);
	assert_ok(PAPI_remove_named_event(set, ACCESSES));
	assert_ok(PAPI_start(set));
	fake_inject(FAKE_L3, 0, L3_MISSES, 300);
	assert_calls(&calls[set][0], 3);
}

TEST(the_cap_on_calls_in_a_tick_is_reported)
{
	int set;

	boot("ryzen");
	set = start_sampling(MISSES, 1, 0);
	fake_inject(FAKE_L3, 0, L3_MISSES, 1000000);
	assert_calls(&calls[set][0], 1024);
	assert_quiet(&calls[set][0]);
	assert_said("raise the threshold");
}

TEST(samples_still_owed_at_a_stop_are_reported)
{
	sigset_t all, old;
	int set;

	boot("ryzen");
	set = make_sampling_set(MISSES, MISSES, 100, 0);
	sigfillset(&all);
	for (uint64_t late = 1000; late <= 2000; late += 1000) {
		calls[set][0] = 0;
		assert_ok(PAPI_start(set));
		fake_inject(FAKE_L3, 0, L3_MISSES, 10000);
		assert_calls(&calls[set][0], 100);
		pthread_sigmask(SIG_BLOCK, &all, &old);
		fake_inject(FAKE_L3, 0, L3_MISSES, late);
		assert_string_equal(fake_messages(), "");
		assert_ok(PAPI_stop(set, NULL));
		pthread_sigmask(SIG_SETMASK, &old, NULL);
	}
	assert_said("over a tenth of its samples not taken");
}

TEST(no_tick_runs_while_its_thread_holds_our_lock)
{
	long while_locked;
	int set;

	boot("ryzen");
	set = start_sampling(MISSES, 100, 0);
	zen_process_lock();
	fake_inject(FAKE_L3, 0, L3_MISSES, 300);
	spin(&calls[set][0], 1, 30);
	while_locked = calls[set][0];
	zen_process_unlock();
	assert_int_equal(while_locked, 0);
	assert_calls(&calls[set][0], 3);
}

TEST(a_tick_in_another_signals_handler_is_put_off_but_not_for_ever)
{
	sigset_t as_in_handler, old;
	long early;
	int set;

	boot("ryzen");
	set = start_sampling(MISSES, 100, 0);
	sigemptyset(&as_in_handler);
	sigaddset(&as_in_handler, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &as_in_handler, &old);
	fake_inject(FAKE_L3, 0, L3_MISSES, 300);
	spin(&calls[set][0], 1, 6); /* eight ticks take 8 ms at the least */
	early = calls[set][0];
	spin(&calls[set][0], 3, 5000);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	assert_int_equal(early, 0);
	assert_int_equal(calls[set][0], 3);
}

TEST(another_components_software_sampling_goes_on_beside_ours)
{
	int clock = PAPI_NULL, ours;

	boot("ryzen");
	assert_ok(PAPI_create_eventset(&clock));
	if (PAPI_add_named_event(clock, "perf::TASK-CLOCK") != PAPI_OK) {
		print_message("# PAPI's perf_event component cannot count here\n");
		skip();
	}
	calls[clock][0] = 0;
	assert_ok(PAPI_overflow(clock, code_of("perf::TASK-CLOCK"), 1000, PAPI_OVERFLOW_FORCE_SW,
				count_call));
	ours = start_sampling(MISSES, 100, PAPI_OVERFLOW_FORCE_SW);
	assert_ok(PAPI_start(clock));
	spin(&calls[clock][0], 2, 5000);
	assert_ok(PAPI_stop(clock, NULL));
	assert_ok(PAPI_stop(ours, NULL));
	assert_true(calls[clock][0] >= 2);
}

static void *sample_and_exit(void *stop)
{
	int set;

	assert_ok(PAPI_register_thread());
	set = start_sampling(MISSES, 100, 0);
	fake_inject(FAKE_L3, 0, L3_MISSES, 500);
	assert_calls(&calls[set][0], 5);
	if (stop) {
		assert_ok(PAPI_stop(set, NULL));
		assert_ok(PAPI_unregister_thread());
	}
	return NULL;
}

TEST(sampling_outlives_another_threads_exit)
{
	pthread_t thread;
	int set;

	boot("ryzen");
	set = start_sampling(MISSES, 100, 0);
	for (long round = 1; round <= 2; round++) {
		assert_int_equal(
			pthread_create(&thread, NULL, sample_and_exit, round == 1 ? &set : NULL),
			0);
		pthread_join(thread, NULL);
		fake_inject(FAKE_L3, 0, L3_MISSES, 100);
		assert_calls(&calls[set][0], 6 * round);
	}
}

static void sample_in_child(void *inherited)
{
	int set;

	assert_ok(PAPI_stop(*(int *)inherited, NULL));
	init_papi();
	set = start_sampling(MISSES, 100, 0);
	fake_inject(FAKE_L3, 0, L3_MISSES, 200);
	assert_calls(&calls[set][0], 2);
	PAPI_shutdown();
}

TEST(parent_and_child_both_sample_after_a_fork)
{
	int set;

	boot("ryzen");
	set = start_sampling(MISSES, 100, 0);
	assert_succeeds(spawn(sample_in_child, &set));
	fake_inject(FAKE_L3, 0, L3_MISSES, 100);
	assert_calls(&calls[set][0], 3);
}

static void stop_own_set(int set, void *address, long long vector, void *context)
{
	count_call(set, address, vector, context);
	PAPI_stop(set, NULL);
}

TEST(a_handler_may_stop_its_set)
{
	int set;

	boot("ryzen");
	set = make_sampling_set(MISSES, MISSES, 100, 0);
	assert_ok(PAPI_overflow(set, code_of(MISSES), 100, 0, stop_own_set));
	assert_ok(PAPI_start(set));
	fake_inject(FAKE_L3, 0, L3_MISSES, 1000);
	assert_calls(&calls[set][0], 1);
	assert_quiet(&calls[set][0]);
	assert_int_equal(fake_stats().enabled_groups, 0);
}

static void programs_own(int number)
{
	(void)number;
}

TEST(a_signal_that_the_program_uses_is_left_alone)
{
	struct sigaction own = { .sa_handler = programs_own }, old, now;
	int set;

	boot("ryzen");
	sigaction(SIGRTMIN + 6, &own, &old);
	set = start_sampling(MISSES, 100, 0);
	fake_inject(FAKE_L3, 0, L3_MISSES, 100);
	assert_calls(&calls[set][0], 1);
	sigaction(SIGRTMIN + 6, &old, &now);
	assert_true(now.sa_handler == programs_own);
}

TEST(papi_profil_fills_its_buckets_beside_an_overflow_handler)
{
	static atomic_long bucket;
	int set;

	boot("ryzen");
	set = make_sampling_set(ACCESSES "," MISSES, ACCESSES, 10, 0);

	/* A scale of 2 from address 0 puts every sample into the first bucket. */
	assert_ok(PAPI_profil(&bucket, sizeof(bucket), NULL, 2, set, code_of(MISSES), 100,
			      PAPI_PROFIL_POSIX | PAPI_PROFIL_BUCKET_64));
	/* A set has one handler, and PAPI_profil has just replaced it. */
	assert_ok(PAPI_overflow(set, code_of(ACCESSES), 10, 0, count_call));
	assert_ok(PAPI_start(set));
	fake_inject(FAKE_L3, 0, L3_MISSES, 4200);
	fake_inject(FAKE_L3, 0, L3_ACCESSES, 50);
	assert_calls(&bucket, 42);
	assert_calls(&calls[set][0], 5);
}

int sampling_tests(void)
{
	const struct CMUnitTest tests[] = {
		PAPI_TEST(both_components_get_a_call_for_each_threshold_crossed),
		PAPI_TEST(sampling_ends_at_stop_and_begins_afresh_at_start),
		PAPI_TEST(the_sampled_event_is_followed_when_another_is_removed),
		PAPI_TEST(the_cap_on_calls_in_a_tick_is_reported),
		PAPI_TEST(samples_still_owed_at_a_stop_are_reported),
		PAPI_TEST(no_tick_runs_while_its_thread_holds_our_lock),
		PAPI_TEST(a_tick_in_another_signals_handler_is_put_off_but_not_for_ever),
		PAPI_TEST(another_components_software_sampling_goes_on_beside_ours),
		PAPI_TEST(sampling_outlives_another_threads_exit),
		PAPI_TEST(parent_and_child_both_sample_after_a_fork),
		PAPI_TEST(a_handler_may_stop_its_set),
		PAPI_TEST(a_signal_that_the_program_uses_is_left_alone),
		PAPI_TEST(papi_profil_fills_its_buckets_beside_an_overflow_handler),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
