// SPDX-License-Identifier: BSD-3-Clause
/*
 * The calls that TAU, hpcrun, Caliper and Score-P make, replayed. Each profiles two functions on
 * Rome, the first with three times the traffic of the second, in its main thread and then in
 * another.
 */
#include "load.h"

#include <pthread.h>

#define EVENTS 2
#define SETS 16 /* by component index */

static const char *const names[EVENTS] = { "amd_df:::DRAM_BYTES", "amd_l3:::l3_misses:socket=0" };
static const long long light[EVENTS] = { 64LL * 16 * 125000, 16LL * 125000 };
static int codes[EVENTS];

/* A function that runs for a millisecond. */
static void work(int function)
{
	double per_ns = function == 0 ? 0.375 : 0.125;

	flow_channels(per_ns);
	fake_flow(FAKE_L3, FAKE_ALL, L3_MISSES, per_ns);
	fake_advance(FAKE_MS);
}

static void assert_profile(long long profile[2][EVENTS], int rounds)
{
	for (int e = 0; e < EVENTS; e++) {
		assert_near((double)profile[0][e], (double)(light[e] * 3 * rounds), 0.01);
		assert_near((double)profile[1][e], (double)(light[e] * rounds), 0.01);
	}
}

static void begin_process(void)
{
	boot("rome");
	for (int e = 0; e < EVENTS; e++) {
		PAPI_event_info_t info;

		assert_ok(PAPI_query_named_event(names[e]));
		codes[e] = code_of(names[e]);
		assert_ok(PAPI_query_event(codes[e]));
		assert_ok(PAPI_get_event_info(codes[e], &info));
		assert_int_equal(info.data_type, PAPI_DATATYPE_INT64);
		assert_true(*info.long_descr && !*info.derived);
	}
}

static void run_in_two_threads(void *(*client)(void *))
{
	pthread_t thread;

	client(NULL);
	assert_int_equal(pthread_create(&thread, NULL, client, "not main"), 0);
	pthread_join(thread, NULL);
}

/* One set for each component, which here is one for each event. */
static void add_events(int *set, bool multiplex)
{
	for (int e = 0; e < EVENTS; e++) {
		int index = PAPI_get_event_component(codes[e]);

		assert_in_range(index, 0, SETS - 1);
		set[e] = PAPI_NULL;
		assert_ok(PAPI_create_eventset(&set[e]));
		if (multiplex) {
			assert_true(PAPI_get_component_info(index)->kernel_multiplex);
			assert_ok(PAPI_assign_eventset_component(set[e], index));
			assert_ok(PAPI_set_multiplex(set[e]));
		}
		assert_ok(PAPI_add_events(set[e], &codes[e], 1));
	}
}

static void start_all(const int *set)
{
	for (int e = 0; e < EVENTS; e++)
		assert_ok(PAPI_start(set[e]));
}

static void destroy_all(int *set)
{
	for (int e = 0; e < EVENTS; e++) {
		int state = 0;

		assert_ok(PAPI_state(set[e], &state));
		if (state & PAPI_RUNNING)
			assert_ok(PAPI_stop(set[e], NULL));
		assert_ok(PAPI_cleanup_eventset(set[e]));
		assert_ok(PAPI_destroy_eventset(&set[e]));
	}
}

/* At each function's exit: read, and either reset or subtract the read before. */
static void instrument(const int *set, bool reset)
{
	long long profile[2][EVENTS] = { 0 }, last[EVENTS] = { 0 };

	for (int call = 0; call < 100; call++) {
		work(call % 2);
		for (int e = 0; e < EVENTS; e++) {
			long long value = value_of(set[e], 0);

			profile[call % 2][e] += value - last[e];
			if (reset)
				assert_ok(PAPI_reset(set[e]));
			else
				last[e] = value;
		}
	}
	assert_profile(profile, 50);
}

/* TAU makes 16 sets, and never stops, frees or unregisters anything. */
static void *tau(void *thread)
{
	int set[EVENTS];

	(void)thread;
	assert_ok(PAPI_multiplex_init());
	for (int i = EVENTS; i < SETS; i++)
		assert_ok(PAPI_create_eventset(&(int){ PAPI_NULL }));
	add_events(set, true);
	start_all(set);
	instrument(set, true);
	return NULL;
}

TEST(taus_calls_split_the_load_3_to_1)
{
	begin_process();
	run_in_two_threads(tau);
}

static void *caliper(void *thread)
{
	int set[EVENTS];

	(void)thread;
	add_events(set, true);
	start_all(set);
	instrument(set, true);
	destroy_all(set);
	return NULL;
}

TEST(calipers_calls_split_the_load_3_to_1)
{
	begin_process();
	assert_ok(PAPI_multiplex_init());
	run_in_two_threads(caliper);
	assert_int_equal(fake_stats().descriptors, 0);
}

static void *score_p(void *thread)
{
	int set[EVENTS];

	add_events(set, false);
	start_all(set);
	instrument(set, false);
	destroy_all(set);
	if (thread)
		assert_ok(PAPI_unregister_thread());
	return NULL;
}

TEST(score_ps_calls_split_the_load_3_to_1)
{
	int trial[EVENTS];

	begin_process();
	add_events(trial, false);
	destroy_all(trial);
	assert_int_equal(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
	run_in_two_threads(score_p);
	assert_int_equal(fake_stats().descriptors, 0);
}

static _Thread_local atomic_long samples[EVENTS];

static void take_sample(int set, void *address, long long vector, void *context)
{
	int index, indexes = 1, code, listed = 1;

	(void)address;
	(void)context;
	if (PAPI_get_eventset_component(set) >= 0 &&
	    PAPI_get_overflow_event_index(set, vector, &index, &indexes) == PAPI_OK &&
	    PAPI_list_events(set, &code, &listed) == PAPI_OK)
		samples[code == codes[1]]++;
}

/* hpcrun stops its sets around a fork and at the end, and never frees one. */
static void *hpcrun(void *thread)
{
	int set[EVENTS];

	if (thread)
		assert_ok(PAPI_register_thread());
	add_events(set, false);
	for (int e = 0; e < EVENTS; e++)
		assert_ok(PAPI_overflow(set[e], codes[e], (int)(light[e] / 100), 0, take_sample));
	for (int run = 0; run < 2; run++) {
		start_all(set);
		for (int function = 0; function < 2; function++) {
			samples[0] = samples[1] = 0;
			work(function);
			for (int e = 0; e < EVENTS; e++)
				assert_calls(&samples[e], function == 0 ? 300 : 100);
		}
		for (int e = 0; e < EVENTS; e++)
			assert_ok(PAPI_stop(set[e], NULL));
	}
	if (thread)
		assert_ok(PAPI_unregister_thread());
	return NULL;
}

TEST(hpcruns_calls_split_the_load_3_to_1)
{
	begin_process();
	run_in_two_threads(hpcrun);
}

int client_tests(void)
{
	const struct CMUnitTest tests[] = {
		PAPI_TEST(taus_calls_split_the_load_3_to_1),
		PAPI_TEST(calipers_calls_split_the_load_3_to_1),
		PAPI_TEST(score_ps_calls_split_the_load_3_to_1),
		PAPI_TEST(hpcruns_calls_split_the_load_3_to_1),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
