// SPDX-License-Identifier: BSD-3-Clause
/* PAPI as the service's client. The server is a child, which shares the fake kernel. */
#include "common.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../service/host.h"

#define MISSES "amd_l3:::L3_MISSES"
#define DRAM "amd_df:::DRAM_BYTES"
#define RANKS 6

static pid_t server;
static struct gate ready, go;

static void start_server(void)
{
	static char path[64];

	snprintf(path, sizeof(path), "@papi-amd-uncore-test-%d", getpid());
	setenv("PAPI_AMD_UNCORE_SERVICE", path, 1);
	server = host_start(
		path, &(struct zen_server_options){ .root = getenv("PAPI_AMD_UNCORE_ROOT") }, NULL);
}

/* With @denied, this process may open no counter of its own. */
static void boot_served(const char *machine, bool denied)
{
	forget_earlier_tests();
	fake_boot(machine);
	start_server();
	fake_deny(denied ? EACCES : 0);
	init_papi();
}

static int finish_served(void **state)
{
	int status = finish_test(state);

	if (server)
		host_stop(server);
	setenv("PAPI_AMD_UNCORE_SERVICE", "none", 1);
	return status;
}

static void kill_server(void)
{
	kill(server, SIGKILL);
	waitpid(server, NULL, 0);
	server = 0;
}

static void count_as_a_rank(void *share)
{
	long long value[3];
	int set;

	init_papi();
	set = start_set(DRAM "," DRAM ":time=running," DRAM ":time=enabled");
	gate_post(&ready, 0);
	gate_wait(&go);
	assert_ok(PAPI_stop(set, value));
	assert_near((double)value[0], 16.0 * 64 * (double)value[2], 0.001);
	assert_near((double)value[1] / (double)value[2], *(double *)share, 2);
	assert_string_equal(fake_messages(), "");
	PAPI_shutdown();
}

TEST(a_set_is_rescheduled_through_the_service)
{
	long long before;
	int set;

	boot_served("rome", true);
	set = start_set(DRAM ":socket=0");
	fake_flow(FAKE_DF, 0, CHANNEL(3), 1);
	fake_advance(2 * FAKE_S);
	for (long long rate = 1; rate <= 20; rate++) {
		before = value_of(set, 0);
		fake_flow(FAKE_DF, 0, CHANNEL(3), (double)rate);
		fake_advance(FAKE_MS);
		assert_near((double)(value_of(set, 0) - before), 64e6 * (double)rate, 0.01);
	}
	assert_int_equal(fake_stats().enabled_groups, 3);
	assert_said("saw almost no traffic");
}

TEST(ranks_share_one_set_of_groups_fitted_to_what_a_monitor_leaves)
{
	for (unsigned pinned = 0; pinned <= 1; pinned++) {
		double share = 1.0 / (2 + pinned);
		int rank[RANKS];

		boot_served("rome", true);
		fake_pin(FAKE_DF, FAKE_ALL, pinned);
		fake_read_cost(100);
		flow_channels(1);
		gate_make(&ready);
		gate_make(&go);
		for (int i = 0; i < RANKS; i++) {
			rank[i] = spawn(count_as_a_rank, &share);
			gate_wait(&ready);
		}
		assert_int_equal(fake_stats().enabled_groups, 2 * (2 + pinned));
		fake_advance(2 * FAKE_S);
		for (int i = 0; i < RANKS; i++)
			gate_post(&go, 0);
		for (int i = 0; i < RANKS; i++)
			assert_succeeds(rank[i]);
		assert_int_equal(fake_stats().enabled_groups, 0);
		gate_close(&ready);
		gate_close(&go);
		PAPI_shutdown();
		host_stop(server);
		server = 0;
	}
}

static void take_time(void)
{
	clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){ .tv_nsec = 20000 }, NULL);
}

static void read_often(void *unused)
{
	int set;

	(void)unused;
	init_papi();
	set = start_set(MISSES);
	fake_on_read(take_time);
	gate_post(&ready, 0);
	gate_wait(&go);
	for (int i = 0; i < 50; i++)
		assert_int_equal(value_of(set, 0), 7);
	_exit(0);
}

TEST(ranks_that_read_together_share_reads)
{
	unsigned long reads;
	int rank[RANKS];

	boot_served("offline", true);
	gate_make(&ready);
	gate_make(&go);
	for (int i = 0; i < RANKS; i++) {
		rank[i] = spawn(read_often, NULL);
		gate_wait(&ready);
	}
	start_set(MISSES); /* so that the server has no cause to read as they leave */
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	reads = fake_stats().reads;
	for (int i = 0; i < RANKS; i++)
		gate_post(&go, 0);
	for (int i = 0; i < RANKS; i++)
		assert_succeeds(rank[i]);
	assert_in_range(fake_stats().reads - reads, 50 * 7, RANKS * 50 * 7 - 1);
	gate_close(&ready);
	gate_close(&go);
}

static void look_up_an_event(void *unused)
{
	(void)unused;
	PAPI_shutdown();
	init_papi();
	code_of(DRAM);
}

TEST(a_program_that_starts_later_puts_nobody_off_the_counters)
{
	unsigned long opens;

	boot_served("genoa-4-channels", true);
	start_set(DRAM);
	fake_advance(2 * FAKE_S);
	opens = fake_stats().opens;
	assert_succeeds(spawn(look_up_an_event, NULL));
	assert_int_equal(fake_stats().opens, opens);
}

TEST(an_event_that_the_service_refuses_is_opened_here_or_refused_with_its_reason)
{
	static const char names[] = MISSES ",amd_l3:::RAW:event=0x77";
	int set;

	boot_served("offline", false);
	set = start_set(names);
	fake_inject(FAKE_L3, FAKE_ALL, 0x77, 1);
	assert_int_equal(value_of(set, 1), 7);
	drop_set(set);

	fake_deny(EACCES);
	assert_int_equal(PAPI_start(make_set(names)), PAPI_EPERM);
	assert_said("--raw");
}

TEST(a_set_outlives_the_service_and_starts_again_through_the_next)
{
	long long value;
	int set;

	boot_served("offline", true);
	set = start_set(MISSES);
	kill_server();
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	assert_ok(PAPI_stop(set, &value));
	assert_int_equal(value, 7);
	assert_int_equal(PAPI_start(set), PAPI_EPERM);
	assert_said("perf_event");

	fake_deny(0);
	start_server();
	fake_deny(EACCES);
	assert_ok(PAPI_start(set));
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 2);
	assert_int_equal(value_of(set, 0), 14);
}

static void serve_on(void *listener)
{
	fake_deny(0);
	host_serve(*(int *)listener,
		   &(struct zen_server_options){ .root = getenv("PAPI_AMD_UNCORE_ROOT") });
}

/* As systemd does, which keeps the socket: once the client waits, it ends one and starts another.
 */
static void restart_on(void *listener)
{
	gate_wait(&go);
	poll(NULL, 0, 100);
	kill(server, SIGKILL);
	serve_on(listener);
}

TEST(a_start_succeeds_though_the_service_restarts_in_the_middle_of_it)
{
	struct zen_error err;
	int listener, set, next;

	boot_served("ryzen", true);
	kill_server();
	assert_int_equal(zen_server_listen(&listener, getenv("PAPI_AMD_UNCORE_SERVICE"), &err), 0);
	server = spawn(serve_on, &listener);
	set = make_set(MISSES); /* which connects, to check the controllers */
	fake_stop_child(server);
	gate_make(&go);
	next = spawn(restart_on, &listener);
	close(listener);

	gate_post(&go, 0);
	assert_ok(PAPI_start(set));
	gate_close(&go);
	waitpid(server, NULL, 0);
	server = next;
}

static void count_in_the_child(void *inherited)
{
	int set = *(int *)inherited;

	assert_int_equal(fake_stats().descriptors, 0);
	assert_ok(PAPI_stop(set, NULL));
	assert_ok(PAPI_start(set));
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	assert_int_equal(value_of(set, 0), 7);
	PAPI_shutdown();
}

TEST(a_forked_child_has_handles_of_its_own_and_ends_none_of_its_parents)
{
	int set;

	boot_served("offline", true);
	set = start_set(MISSES);
	assert_succeeds(spawn(count_in_the_child, &set));
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 10);
	assert_int_equal(value_of(set, 0), 77);
}

TEST(no_warning_advises_the_service_or_once_to_its_client)
{
	const char *said;
	int set;

	boot_served("offline", true);
	set = start_set(MISSES);
	fake_pin(FAKE_L3, FAKE_ALL, 6);
	fake_advance(FAKE_S);
	value_of(set, 0);
	said = fake_messages();
	assert_contains(said, "starved");
	assert_null(strstr(said, ", or "));
}

#define SERVED_TEST(name) cmocka_unit_test_teardown(name, finish_served)

int served_tests(void)
{
	const struct CMUnitTest tests[] = {
		SERVED_TEST(a_set_is_rescheduled_through_the_service),
		SERVED_TEST(ranks_share_one_set_of_groups_fitted_to_what_a_monitor_leaves),
		SERVED_TEST(ranks_that_read_together_share_reads),
		SERVED_TEST(a_program_that_starts_later_puts_nobody_off_the_counters),
		SERVED_TEST(
			an_event_that_the_service_refuses_is_opened_here_or_refused_with_its_reason),
		SERVED_TEST(a_set_outlives_the_service_and_starts_again_through_the_next),
		SERVED_TEST(a_start_succeeds_though_the_service_restarts_in_the_middle_of_it),
		SERVED_TEST(a_forked_child_has_handles_of_its_own_and_ends_none_of_its_parents),
		SERVED_TEST(no_warning_advises_the_service_or_once_to_its_client),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
