// SPDX-License-Identifier: BSD-3-Clause
/* What the kernel and other programs can do to a count. Each gives the right value, or a cause. */
#include "common.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../../src/counting/perf.h"

#define HOUR (3600 * FAKE_S)
#define WITH_TIMES(event) event "," event ":time=enabled," event ":time=running"
#define MISSES WITH_TIMES("amd_l3:::L3_MISSES:ccx=0")

/* @set is one made WITH_TIMES. */
static void assert_reads(int set, uint64_t count, uint64_t enabled, uint64_t running)
{
	long long value[MAX_EVENTS];

	assert_ok(PAPI_read(set, value));
	assert_int_equal(value[0], count);
	assert_int_equal(value[1], enabled);
	assert_int_equal(value[2], running);
}

/* Starts MISSES at 2 a nanosecond, and measures one second in peace. */
static int start_misses(const char *names)
{
	int set;

	boot("offline");
	fake_flow(FAKE_L3, FAKE_ALL, L3_MISSES, 2);
	set = start_set(names);
	fake_advance(FAKE_S);
	assert_reads(set, 2 * FAKE_S, FAKE_S, FAKE_S);
	return set;
}

static void assert_restarts(int set)
{
	assert_ok(PAPI_stop(set, NULL));
	assert_ok(PAPI_start(set));
	fake_advance(FAKE_S);
	assert_reads(set, 2 * FAKE_S, FAKE_S, FAKE_S);
}

TEST(a_rival_that_takes_turns_is_allowed_for)
{
	int set = start_misses(MISSES);

	fake_compete(FAKE_L3, 0, 6);
	fake_advance(FAKE_S);
	assert_reads(set, 4 * FAKE_S, 2 * FAKE_S, 3 * FAKE_S / 2);
}

TEST(a_rival_that_takes_every_counter_for_a_while_is_reported_once)
{
	int set = start_misses(MISSES);

	fake_pin(FAKE_L3, 0, 6);
	for (uint64_t seconds = 2; seconds <= 4; seconds++) {
		fake_advance(FAKE_S);
		assert_reads(set, 2 * seconds * FAKE_S, seconds * FAKE_S, FAKE_S);
	}
	assert_said("starved");
	fake_pin(FAKE_L3, 0, 0);
	fake_advance(FAKE_S);
	assert_reads(set, 10 * FAKE_S, 5 * FAKE_S, 2 * FAKE_S);
}

TEST(the_stray_counts_of_a_group_that_never_fits_are_not_a_value)
{
	int set;

	boot("rome");
	fake_pin(FAKE_DF, FAKE_ALL, 1);
	flow_channels(1);
	set = start_set(WITH_TIMES("amd_df:::DRAM_BYTES"));
	fake_advance(FAKE_S);
	assert_reads(set, 0, FAKE_S, 0);
	assert_contains(fake_messages(), "starved");

	fake_pin(FAKE_DF, FAKE_ALL, 0);
	fake_advance(FAKE_S);
	assert_reads(set, 2 * FAKE_S * 16 * 64, 2 * FAKE_S, FAKE_S / 2);
}

TEST(a_pmu_that_never_schedules_is_no_silent_zero)
{
	int set;

	boot("genoa-4-channels");
	fake_counters(FAKE_UMC, 0);
	set = start_set(WITH_TIMES("amd_df:::DRAM_BYTES"));
	fake_advance(FAKE_MS);
	assert_reads(set, 0, FAKE_MS, 0);
	assert_said("before it had a turn");
	fake_advance(FAKE_S);
	assert_reads(set, 0, FAKE_S + FAKE_MS, 0);
	assert_said("starved");
}

TEST(one_starved_socket_is_reported_though_the_mean_share_is_half)
{
	int set;

	boot("milan");
	set = start_set("amd_df:::LINK_OUT_BYTES");
	fake_advance(FAKE_S);
	value_of(set, 0);
	fake_pin(FAKE_DF, 1, 4);
	fake_advance(FAKE_S);
	value_of(set, 0);
	assert_said("starved");
}

TEST(too_few_descriptors_fail_the_start_and_leave_nothing_open)
{
	struct rlimit old, low;
	int set, status;

	boot("genoa");
	set = make_set("amd_df:::DRAM_BYTES:via=df");
	assert_int_equal(getrlimit(RLIMIT_NOFILE, &old), 0);
	low = (struct rlimit){ .rlim_cur = 64, .rlim_max = old.rlim_max };
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &low), 0);
	status = PAPI_start(set);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &old), 0);
	assert_int_equal(status, PAPI_ESYS);
	assert_said("the limit is 64; raise it with ulimit -n");
	assert_int_equal(fake_stats().descriptors, 0);
	assert_ok(PAPI_start(set));
}

TEST(permission_lost_after_initialisation_fails_the_start)
{
	int set;

	boot("genoa-4-channels");
	set = make_set("amd_df:::LINK_OUT_BYTES,amd_df:::DRAM_BYTES");
	fake_refuse(FAKE_UMC, EPERM);
	assert_int_equal(PAPI_start(set), PAPI_EPERM);
	assert_said("blocks perf_event_open");
	assert_int_equal(fake_stats().descriptors, 0);
}

TEST(counters_that_move_when_their_cpu_goes_offline_stay_exact)
{
	int set = start_misses(MISSES);

	fake_offline(0, true);
	fake_advance(FAKE_S);
	assert_reads(set, 4 * FAKE_S, 2 * FAKE_S, 2 * FAKE_S);

	/* New counters go on another CPU of the domain. */
	assert_ok(PAPI_stop(set, NULL));
	assert_ok(PAPI_add_named_event(set, "amd_l3:::L3_ACCESSES:ccx=0"));
	assert_ok(PAPI_start(set));
	assert_restarts(set);
}

TEST(a_group_that_hotplug_breaks_up_is_estimated_reported_and_reopened)
{
	int set = start_misses(MISSES ",amd_l3:::L3_ACCESSES");

	fake_offline(0, false);
	fake_advance(FAKE_S);
	assert_reads(set, 4 * FAKE_S, 2 * FAKE_S, FAKE_S);
	assert_said("frozen");
	assert_restarts(set);
}

TEST(a_group_that_broke_while_idle_is_reopened_by_the_next_start)
{
	int set = start_misses(MISSES ",amd_l3:::L3_ACCESSES");

	assert_ok(PAPI_stop(set, NULL));
	fake_offline(0, false);
	assert_ok(PAPI_start(set));
	fake_advance(FAKE_S);
	assert_reads(set, 2 * FAKE_S, FAKE_S, FAKE_S);
}

TEST(a_domain_that_is_wholly_offline_fails_the_start)
{
	int set;

	boot("offline");
	set = make_set("amd_l3:::L3_MISSES");
	for (int cpu = 8; cpu < 12; cpu++)
		fake_offline(cpu, false);
	assert_int_equal(PAPI_start(set), PAPI_ESYS);
	assert_said("CPU 8, whose domain has gone offline");
}

TEST(a_counter_that_freezes_between_two_reads_is_seen)
{
	int set = start_misses(MISSES);

	fake_advance(FAKE_S);
	fake_freeze(FAKE_L3, 0);
	fake_advance(FAKE_S);
	assert_reads(set, 6 * FAKE_S, 3 * FAKE_S, 2 * FAKE_S);
	assert_said("frozen");
	assert_restarts(set);
}

TEST(a_frozen_counter_is_seen_however_often_it_is_read)
{
	int set = start_misses(MISSES);
	uint64_t elapsed;

	fake_freeze(FAKE_L3, 0);
	for (int i = 0; i < 1000; i++) {
		fake_advance(50 * FAKE_US);
		value_of(set, 0);
	}
	elapsed = zen_now() - FAKE_S; /* the fake boots at one second */
	assert_reads(set, 2 * elapsed, elapsed, FAKE_S);
	assert_said("frozen");
}

TEST(a_counter_that_froze_while_idle_is_seen_in_the_shortest_run)
{
	int set = start_misses(WITH_TIMES("amd_l3:::L3_MISSES:ccx=0:once"));

	assert_ok(PAPI_stop(set, NULL));
	fake_freeze(FAKE_L3, 0);
	assert_ok(PAPI_start(set));
	fake_advance(FAKE_US);
	assert_restarts(set);
	assert_said("frozen");
}

TEST(a_kernel_clock_that_is_only_late_is_no_freeze)
{
	int set = start_misses(MISSES);

	fake_advance(FAKE_S);
	fake_hold_clock(30 * FAKE_MS);
	assert_reads(set, 4 * FAKE_S, 1970 * FAKE_MS, 1970 * FAKE_MS);
	assert_int_equal(value_of(set, 0), 2 * value_of(set, 1));
}

TEST(a_48_hour_region_that_passes_2_to_the_47_is_corrected)
{
	int set;

	boot("milan");
	fake_flow(FAKE_DF, 0, CHANNEL(0), 1);
	set = start_set(WITH_TIMES("amd_df:::DRAM_BYTES:channel=0:socket=0"));
	fake_advance(48 * HOUR);
	assert_true(48 * HOUR > UINT64_C(1) << 47);
	assert_reads(set, 48 * HOUR * 64, 48 * HOUR, 48 * HOUR);
}

TEST(a_region_in_which_a_whole_wrap_could_hide_is_reported)
{
	int set = start_misses(MISSES);

	fake_advance(6 * HOUR);
	assert_int_equal(value_of(set, 0), 2 * (FAKE_S + 6 * HOUR));
	assert_string_equal(fake_messages(), "");
	fake_advance(48 * HOUR);
	value_of(set, 0);
	assert_said("may have wrapped unseen");
}

TEST(a_controller_that_saturates_is_estimated_reported_and_reopened)
{
	int set;

	boot("ryzen");
	fake_flow(FAKE_UMC, FAKE_ALL, CAS_READ, 2);
	set = start_set(WITH_TIMES("amd_df:::umc_cas_cmd.rd:channel=0"));
	for (uint64_t hours = 5; hours <= 50; hours += 5) {
		fake_advance(5 * HOUR);
		assert_int_equal(value_of(set, 0), 2 * hours * HOUR);
	}
	assert_said("stuck at 2^48");
	assert_restarts(set);
}

TEST(a_register_that_another_tool_clears_is_reported)
{
	int set = start_misses(MISSES);

	fake_clobber(FAKE_L3, 0);
	fake_advance(FAKE_MS);
	assert_reads(set, 2002 * FAKE_MS, 1001 * FAKE_MS, FAKE_S);
	assert_said("went backwards");
}

int fault_tests(void)
{
	const struct CMUnitTest tests[] = {
		PAPI_TEST(a_rival_that_takes_turns_is_allowed_for),
		PAPI_TEST(a_rival_that_takes_every_counter_for_a_while_is_reported_once),
		PAPI_TEST(the_stray_counts_of_a_group_that_never_fits_are_not_a_value),
		PAPI_TEST(a_pmu_that_never_schedules_is_no_silent_zero),
		PAPI_TEST(one_starved_socket_is_reported_though_the_mean_share_is_half),
		PAPI_TEST(too_few_descriptors_fail_the_start_and_leave_nothing_open),
		PAPI_TEST(permission_lost_after_initialisation_fails_the_start),
		PAPI_TEST(counters_that_move_when_their_cpu_goes_offline_stay_exact),
		PAPI_TEST(a_group_that_hotplug_breaks_up_is_estimated_reported_and_reopened),
		PAPI_TEST(a_group_that_broke_while_idle_is_reopened_by_the_next_start),
		PAPI_TEST(a_domain_that_is_wholly_offline_fails_the_start),
		PAPI_TEST(a_counter_that_freezes_between_two_reads_is_seen),
		PAPI_TEST(a_frozen_counter_is_seen_however_often_it_is_read),
		PAPI_TEST(a_counter_that_froze_while_idle_is_seen_in_the_shortest_run),
		PAPI_TEST(a_kernel_clock_that_is_only_late_is_no_freeze),
		PAPI_TEST(a_48_hour_region_that_passes_2_to_the_47_is_corrected),
		PAPI_TEST(a_region_in_which_a_whole_wrap_could_hide_is_reported),
		PAPI_TEST(a_controller_that_saturates_is_estimated_reported_and_reopened),
		PAPI_TEST(a_register_that_another_tool_clears_is_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
