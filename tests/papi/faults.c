// SPDX-License-Identifier: BSD-3-Clause
/* What the kernel and other programs can do to a count. Each gives the right value, or a cause. */
#include "common.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"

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

TEST(another_user_that_is_multiplexed_with_us_is_allowed_for)
{
	int set = start_misses(MISSES);

	fake_compete(FAKE_L3, 0, 6);
	fake_advance(FAKE_S);
	assert_reads(set, 4 * FAKE_S, 2 * FAKE_S, 3 * FAKE_S / 2);
}

TEST(another_user_that_takes_every_counter_for_a_while_is_reported_once)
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

TEST(the_stray_counts_of_a_group_that_no_longer_fits_are_not_a_value)
{
	int set;

	boot("rome");
	flow_channels(1);
	set = start_set(WITH_TIMES("amd_df:::DRAM_BYTES"));
	fake_pin(FAKE_DF, FAKE_ALL, 1);
	fake_advance(FAKE_S);
	assert_reads(set, 0, FAKE_S, 0);
	assert_said("starved");

	fake_pin(FAKE_DF, FAKE_ALL, 0);
	fake_advance(FAKE_S);
	assert_reads(set, 2 * FAKE_S * 16 * 64, 2 * FAKE_S, FAKE_S / 2);
}

/* Starts DRAM_BYTES on one Rome socket, and returns the share of 960 ms that was measured. */
static double share_beside_monitor(int set)
{
	long long value[3];

	assert_ok(PAPI_start(set));
	fake_advance(240 * FAKE_SLICE);
	assert_ok(PAPI_stop(set, value));
	assert_near((double)value[0], 8.0 * 64 * (double)value[1], 0.001);
	return (double)value[2] / (double)value[1];
}

TEST(groups_are_fitted_to_the_counters_that_a_monitor_leaves)
{
	int set;

	boot("rome");
	fake_read_cost(FAKE_US);
	flow_channels(1);
	set = make_set(WITH_TIMES("amd_df:::DRAM_BYTES:socket=0"));
	assert_near(share_beside_monitor(set), 1 / 2.0, 1);
	fake_pin(FAKE_DF, 0, 1);
	assert_near(share_beside_monitor(set), 1 / 3.0, 1);
	fake_pin(FAKE_DF, 0, 2);
	fake_advance(FAKE_S);
	assert_near(share_beside_monitor(set), 1 / 4.0, 1);
	assert_string_equal(fake_messages(), "");
	fake_pin(FAKE_DF, 0, 3);
	fake_advance(FAKE_S);
	assert_near(share_beside_monitor(set), 1 / 8.0, 1);
	assert_said("under 25% of the time");
}

TEST(only_an_instance_on_which_nothing_of_ours_runs_is_probed)
{
	unsigned long opens;
	uint64_t config[8];
	int set;

	boot("rome");
	set = make_set("amd_df:::DRAM_BYTES");
	opens = fake_stats().opens;
	assert_ok(PAPI_start(set));
	assert_int_equal(fake_stats().opens - opens, 16);
	PAPI_shutdown();

	init_papi();
	fake_pin(FAKE_DF, 1, 1);
	start_set("amd_df:::DRAM_BYTES");
	assert_int_equal(fake_stats().enabled_groups, 2 + 3);
	assert_int_equal(fake_programmed(FAKE_DF, 1, config, 8), 8);
	assert_int_equal(fake_stats().descriptors, 16);
}

TEST(controllers_that_never_run_leave_dram_to_the_fabric_on_any_generation)
{
	static const char *const machines[] = { "genoa-4-channels", "turin", "zen6" };
	int code;

	for (size_t i = 0; i < LENGTH(machines); i++) {
		boot(machines[i]);
		fake_counters(FAKE_UMC, 0);
		start_set("amd_df:::DRAM_BYTES");
		assert_int_not_equal(fake_programmed(FAKE_DF, 0, &(uint64_t){ 0 }, 1), 0);
		assert_int_equal(PAPI_event_name_to_code("amd_df:::umc_mem_clk", &code),
				 PAPI_ENOEVNT);
		assert_said("never runs an amd_umc counter");
	}
}

TEST(a_pmu_that_stops_scheduling_is_no_silent_zero)
{
	int set;

	boot("genoa-4-channels");
	set = make_set(WITH_TIMES("amd_df:::DRAM_BYTES"));
	fake_counters(FAKE_UMC, 0);
	assert_ok(PAPI_start(set));
	fake_advance(FAKE_MS);
	assert_reads(set, 0, FAKE_MS, 0);
	assert_said("before its first time slice");
	fake_advance(FAKE_S);
	assert_reads(set, 0, FAKE_S + FAKE_MS, 0);
	assert_said("starved");
}

TEST(another_user_that_hides_most_of_one_region_is_reported)
{
	for (uint64_t ms = 20; ms <= 2000; ms *= 10) {
		int set = start_misses(MISSES);

		fake_advance(ms * FAKE_MS * 3 / 10);
		fake_pin(FAKE_L3, 0, 6);
		fake_advance(ms * FAKE_MS * 7 / 10);
		fake_pin(FAKE_L3, 0, 0);
		value_of(set, 0);
		assert_said("held the counters for most of a region");
	}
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
	low = (struct rlimit){ .rlim_cur = 32, .rlim_max = old.rlim_max };
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &low), 0);
	status = PAPI_start(set);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &old), 0);
	assert_int_equal(status, PAPI_ESYS);
	assert_said("the limit is 32; raise it with ulimit -n");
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

TEST(no_read_waits_to_see_whether_a_socket_is_frozen)
{
	uint64_t before;
	int set;

	boot("rome");
	set = start_set("amd_l3:::L3_MISSES");
	for (int instance = 16; instance < 32; instance++)
		fake_freeze(FAKE_L3, instance);
	fake_advance(10 * FAKE_MS);
	for (int i = 0; i < 3; i++) {
		before = zen_now(); /* a sleep would move the fake clock */
		value_of(set, 0);
		assert_int_equal(zen_now(), before);
		fake_advance(10 * FAKE_MS);
	}
	assert_contains(fake_messages(), "frozen");
}

TEST(a_stop_waits_once_for_all_the_groups_that_lag)
{
	uint64_t before;
	int set;

	boot("rome");
	set = start_set("amd_l3:::L3_MISSES");
	fake_advance(FAKE_S);
	fake_freeze(FAKE_L3, FAKE_ALL);
	fake_advance(30 * FAKE_MS);
	before = zen_now();
	assert_ok(PAPI_stop(set, NULL));
	assert_int_equal(zen_now() - before, 12 * FAKE_MS);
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

TEST(a_controllers_large_difference_is_exact_at_either_width)
{
	for (unsigned bits = 47; bits <= 48; bits++) {
		uint64_t count = (UINT64_C(1) << (bits - 1)) + 1000;
		int set;

		boot("ryzen");
		fake_controller_bits(bits);
		set = start_set("amd_df:::umc_cas_cmd.all:channel=0");
		fake_inject(FAKE_UMC, 0, CAS_ALL, count);
		fake_advance(6 * HOUR);
		assert_int_equal(value_of(set, 0), count);
	}
}

TEST(a_controller_that_may_have_wrapped_at_47_bits_is_reported)
{
	int set;

	boot("ryzen");
	fake_controller_bits(47);
	fake_flow(FAKE_UMC, FAKE_ALL, CAS_ALL, 2);
	set = start_set("amd_df:::umc_cas_cmd.all:channel=0");
	fake_advance(24 * HOUR);
	assert_true(value_of(set, 0) < 48 * (long long)HOUR);
	assert_said("may have wrapped unseen");
}

/* Each adds 2^52 bytes. */
static void move_petabytes(int set, int times, long long *last)
{
	while (times--) {
		long long value;

		fake_inject(FAKE_DF, 0, CHANNEL(0), UINT64_C(1) << 46);
		value = value_of(set, 0);
		assert_true(value >= *last);
		*last = value;
	}
}

TEST(a_value_stops_at_the_top_and_a_reset_makes_room)
{
	long long last = 0;
	int set;

	boot("milan");
	set = start_set("amd_df:::DRAM_BYTES:channel=0");
	move_petabytes(set, 2047, &last);
	assert_int_equal(last, 2047LL << 52);
	assert_string_equal(fake_messages(), "");
	move_petabytes(set, 3000, &last);
	assert_int_equal(last, INT64_MAX);
	assert_said("has reached 2^63 - 1");

	assert_ok(PAPI_reset(set));
	last = 0;
	move_petabytes(set, 2000, &last);
	assert_int_equal(last, 2000LL << 52);
}

TEST(a_value_does_not_fall_when_a_fault_follows_reads_in_quick_succession)
{
	int set = start_misses(MISSES);
	long long before[3], after[3];

	fake_advance(FAKE_US);
	fake_inject(FAKE_L3, 0, L3_MISSES, FAKE_S);
	assert_ok(PAPI_read(set, before));
	assert_int_equal(before[0], 3 * FAKE_S + 2 * FAKE_US);
	fake_clobber(FAKE_L3, 0);
	fake_advance(FAKE_US);
	assert_ok(PAPI_read(set, after));
	for (size_t i = 0; i < LENGTH(after); i++)
		assert_true(after[i] >= before[i]);
	assert_said("went backwards");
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
		PAPI_TEST(another_user_that_is_multiplexed_with_us_is_allowed_for),
		PAPI_TEST(another_user_that_takes_every_counter_for_a_while_is_reported_once),
		PAPI_TEST(the_stray_counts_of_a_group_that_no_longer_fits_are_not_a_value),
		PAPI_TEST(groups_are_fitted_to_the_counters_that_a_monitor_leaves),
		PAPI_TEST(only_an_instance_on_which_nothing_of_ours_runs_is_probed),
		PAPI_TEST(controllers_that_never_run_leave_dram_to_the_fabric_on_any_generation),
		PAPI_TEST(a_pmu_that_stops_scheduling_is_no_silent_zero),
		PAPI_TEST(another_user_that_hides_most_of_one_region_is_reported),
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
		PAPI_TEST(no_read_waits_to_see_whether_a_socket_is_frozen),
		PAPI_TEST(a_stop_waits_once_for_all_the_groups_that_lag),
		PAPI_TEST(a_kernel_clock_that_is_only_late_is_no_freeze),
		PAPI_TEST(a_48_hour_region_that_passes_2_to_the_47_is_corrected),
		PAPI_TEST(a_region_in_which_a_whole_wrap_could_hide_is_reported),
		PAPI_TEST(a_controller_that_saturates_is_estimated_reported_and_reopened),
		PAPI_TEST(a_controllers_large_difference_is_exact_at_either_width),
		PAPI_TEST(a_controller_that_may_have_wrapped_at_47_bits_is_reported),
		PAPI_TEST(a_value_stops_at_the_top_and_a_reset_makes_room),
		PAPI_TEST(a_value_does_not_fall_when_a_fault_follows_reads_in_quick_succession),
		PAPI_TEST(a_register_that_another_tool_clears_is_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
