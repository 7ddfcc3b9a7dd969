// SPDX-License-Identifier: BSD-3-Clause
/* More events than counters: groups, channel sets and estimates. */
#include "common.h"

#include <errno.h>
#include <fenv.h>
#include <signal.h>

#include "../fake/score.h"
#include "counting/other_users.h"

#define DRAM "amd_df:::DRAM_BYTES"
#define FIVE_SINGLES                                                                           \
	"amd_df:::RAW:event=1,amd_df:::RAW:event=2,amd_df:::RAW:event=3,amd_df:::RAW:event=4," \
	"amd_df:::RAW:event=5"

/* On Rome, 1 event a nanosecond in each channel is this many bytes a nanosecond. */
#define NODE_BYTES (2LL * 8 * 64)

/* Starts a new set until chance gives the first time slice on socket 0 to the group that @leader
 * leads.
 */
static int start_with_first(const char *names, uint64_t leader)
{
	for (int tries = 0; tries < 100; tries++) {
		int set = start_set(names);
		uint64_t first = 0;

		fake_programmed(FAKE_DF, 0, &first, 1);
		if (first == leader)
			return set;
		drop_set(set);
	}
	stop_test("that group never has the first time slice");
}

/* The second of them is off the counters for the first time slice. */
static int start_five_singles(void)
{
	boot("rome");
	for (uint64_t event = 1; event <= 5; event++)
		fake_flow(FAKE_DF, FAKE_ALL, event, 1);
	fake_flow(FAKE_DF, 0, 2, 2);
	return start_with_first(FIVE_SINGLES, 1);
}

TEST(channels_are_spread_across_groups_and_a_channel_beside_its_sum_is_free)
{
	static const int order[] = { 0, 3, 5, 6, 1, 2, 4, 7 };
	uint64_t config[16];

	boot("rome");
	start_with_first("amd_df:::dram_channel_data_controller_5," DRAM "," DRAM ":channel=2",
			 CHANNEL(0));
	assert_int_equal(fake_programmed(FAKE_DF, 1, config, 16), 8);
	for (size_t i = 0; i < 8; i++)
		assert_int_equal(config[i], CHANNEL(order[i]));
	assert_int_equal(fake_stats().enabled_groups, 4);
}

TEST(every_group_holds_a_share_of_every_sum)
{
	uint64_t config[48];

	boot("genoa-no-umc");
	start_set(DRAM);
	assert_int_equal(fake_programmed(FAKE_DF, 0, config, 48), 24);
	for (size_t i = 0; i < 24; i++)
		assert_int_equal(config[i] & 0x0f00ff00, i % 12 < 6 ? 0x0f00fe00 : 0x0f00ff00);
}

TEST(a_region_shorter_than_a_time_slice_is_estimated_from_the_channels_that_ran)
{
	int set;

	boot("rome");
	set = start_set(DRAM);
	for (long long region = 1; region <= 20; region++) {
		long long before = value_of(set, 0);

		flow_channels((double)region);
		fake_advance(FAKE_MS);
		assert_int_equal(value_of(set, 0) - before,
				 region * NODE_BYTES * (long long)FAKE_MS);
	}
}

TEST(a_long_region_scales_each_group_by_its_own_time)
{
	int set;

	boot("rome");
	fake_flow(FAKE_DF, 0, CHANNEL(0), 1);
	set = start_set(DRAM "," DRAM ":time=enabled," DRAM ":time=running");
	fake_advance(129 * FAKE_SLICE); /* 65 slices for one group, and 64 for the other */
	assert_int_equal(value_of(set, 0), FAKE_SLICE * 129 * 64);
	assert_int_equal(value_of(set, 1), 129 * FAKE_SLICE);
	assert_int_equal(value_of(set, 2), 129 * FAKE_SLICE / 2);
	assert_ok(PAPI_stop(set, NULL));
	assert_said("one group saw almost no traffic");
}

TEST(even_bursts_in_a_region_of_a_few_dozen_time_slices_are_exact)
{
	int set;

	boot("rome");
	set = start_set(DRAM);
	for (int burst = 0; burst < 5; burst++) {
		for (int n = 0; n < 8; n++)
			fake_inject(FAKE_DF, FAKE_ALL, CHANNEL(n), 1000);
		fake_advance(5 * FAKE_SLICE);
	}
	assert_int_equal(value_of(set, 0), 5000 * NODE_BYTES);
}

TEST(time_off_the_counters_is_carried_and_then_filled_at_the_last_rate)
{
	int set = start_five_singles();

	fake_advance(FAKE_MS);
	assert_int_equal(value_of(set, 1), 0);
	assert_said("before its first time slice");
	fake_advance(2 * FAKE_SLICE - FAKE_MS);
	assert_int_equal(value_of(set, 1), 2 * FAKE_SLICE * 3);

	/* It is off again, and the reset keeps its rate, whatever the truth is by now. */
	fake_advance(FAKE_MS);
	assert_ok(PAPI_reset(set));
	fake_flow(FAKE_DF, 0, 2, 100);
	fake_advance(FAKE_MS);
	assert_int_equal(value_of(set, 1), 3 * FAKE_MS);

	/* Its next time slice shows that this was a bad guess. */
	assert_string_equal(fake_messages(), "");
	fake_advance(FAKE_SLICE);
	value_of(set, 1);
	assert_said("is a guess");
}

TEST(time_carried_from_before_a_reset_is_not_added_after_it)
{
	int set = start_five_singles();

	fake_advance(FAKE_SLICE);
	assert_ok(PAPI_reset(set));
	fake_advance(2 * FAKE_MS);
	assert_int_equal(value_of(set, 1), 6 * FAKE_MS);
}

TEST(a_run_that_ends_before_an_event_had_its_time_slice_says_so)
{
	int set = start_five_singles();

	fake_advance(10 * FAKE_US);
	assert_ok(PAPI_stop(set, NULL));
	assert_said("before its first time slice");
}

TEST(a_zero_from_the_idle_half_of_the_channels_is_reported)
{
	int set;

	boot("rome");
	fake_flow(FAKE_DF, FAKE_ALL, CHANNEL(1), 1);
	set = start_with_first(DRAM, CHANNEL(0));
	fake_advance(FAKE_MS);
	assert_int_equal(value_of(set, 0), 0);
	assert_ok(PAPI_stop(set, NULL));
	assert_said("saw nothing in its time slices");
}

TEST(a_fading_rate_raises_no_floating_point_trap)
{
	int set;

	boot("ryzen");
	set = start_set("amd_l3:::L3_MISSES:ccx=0");
	fake_inject(FAKE_L3, 0, L3_MISSES, 1);
	feclearexcept(FE_ALL_EXCEPT);
	for (int i = 0; i < 3000; i++) {
		fake_advance(90 * FAKE_US);
		assert_int_equal(value_of(set, 0), 1);
	}
	assert_false(fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT));
}

TEST(values_never_fall_and_ten_thousand_slices_add_up)
{
	long long sum = 0, whole[3] = { 0 }, slice;
	double truth = 0, rate = 0;
	uint64_t seed = 5;
	int sliced, read;

	boot("interleaved");
	sliced = start_set(DRAM);
	read = make_set(DRAM "," DRAM ":channel=1," DRAM ":time=running");
	assert_ok(PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){ .cpu = { .eventset = read } }));
	assert_ok(PAPI_stop(sliced, NULL));
	assert_ok(PAPI_start(read));
	assert_ok(PAPI_start(sliced));
	fake_advance(2 * FAKE_SLICE);
	assert_ok(PAPI_reset(sliced));
	for (int i = 0; i < 10000; i++) {
		uint64_t ns = 1 + draw(&seed, draw(&seed, 10) ? 20 * FAKE_US : 3 * FAKE_MS);
		long long value[3];

		if (!draw(&seed, 8)) {
			rate = (double)draw(&seed, 400) / 1000;
			for (int n = 0; n < 8; n++)
				fake_flow(FAKE_DF, FAKE_ALL, CHANNEL(n),
					  rate * (n % 2 ? 1.02 : 0.98));
		}
		fake_advance(ns);
		truth += rate * NODE_BYTES * (double)ns;
		slice = value_of(sliced, 0);
		assert_ok(PAPI_reset(sliced));
		assert_true(slice >= 0);
		sum += slice;

		assert_ok(PAPI_read(read, value));
		for (size_t e = 0; e < 3; e++)
			assert_true(value[e] >= whole[e]);
		memcpy(whole, value, sizeof(whole));
	}
	assert_near((double)sum, truth, 1);
	assert_said("is a guess"); /* of the single channel */
}

TEST(a_quarter_of_the_time_is_enough_and_a_fifth_is_not)
{
	int set;

	boot("rome");
	fake_rate(1);
	set = start_set("amd_df:::DRAM_READ_BYTES,amd_df:::DRAM_WRITE_BYTES");
	for (int ms = 0; ms < 1500; ms++) {
		fake_advance(FAKE_MS);
		value_of(set, 0);
	}
	assert_ok(PAPI_stop(set, NULL));
	assert_string_equal(fake_messages(), "");

	assert_ok(PAPI_add_named_event(set, "amd_df:::LINK_OUT_BYTES"));
	assert_ok(PAPI_start(set));
	fake_advance(FAKE_S);
	value_of(set, 0);
	assert_said("under 25% of the time");
}

/* The channels of the group on Rome's first fabric whose time slice it is, as a mask. */
static unsigned first_group(void)
{
	uint64_t configs[4];
	unsigned channels = 0;

	fake_programmed(FAKE_DF, 0, configs, LENGTH(configs));
	for (size_t i = 0; i < LENGTH(configs); i++)
		for (int n = 0; n < 8; n++)
			channels |= (unsigned)(configs[i] == CHANNEL(n)) << n;
	return channels;
}

static bool has_usual_groups(void)
{
	return first_group() == 0x69 || first_group() == 0x96;
}

TEST(short_regions_are_right_with_any_populated_channels)
{
	static const unsigned populations[] = { 0x01, 0x09, 0x03, 0x29, 0x69, 0x96, 0xcc, 0x7f };
	const struct traffic_spread *const spreads[] = { &traffic_even, &traffic_reads };

	for (size_t i = 0; i < LENGTH(spreads); i++) {
		for (size_t p = 0; p < LENGTH(populations); p++) {
			struct traffic_spread some = traffic_populated(spreads[i], populations[p]);
			struct score score = score_of(&(struct trial){
				&some, FAKE_MS, 0, 1100 * FAKE_MS, 1400 * FAKE_MS, 80 });

			assert_true(score.error < 0.1);
			assert_true(score.coverage >= 95);
		}
	}
}

TEST(rescheduling_loses_no_traffic_and_leaves_exact_events_exact)
{
	long long value[3];
	int set;

	boot("rome");
	traffic_steady(&traffic_one_group, 0.25, 0);
	fake_flow(FAKE_DF, 1, CHANNEL(0), 1);
	set = start_set(DRAM ":socket=0," DRAM ":socket=1:channel=0," DRAM
			     ":socket=1:channel=0:time=running");
	fake_read_cost(5 * FAKE_MS);
	fake_advance(2 * FAKE_S);
	value_of(set, 0);
	assert_false(has_usual_groups());
	assert_int_equal(fake_stats().descriptors, 9);
	fake_read_cost(0);
	fake_advance(FAKE_S);
	assert_ok(PAPI_stop(set, value));
	assert_int_equal(value[1], 64 * value[2]);
	assert_true(value[2] > 3 * (long long)FAKE_S + 20 * (long long)FAKE_MS);
	assert_near((double)value[0], 2 * (double)value[1], 0.2);
	assert_said("saw almost no traffic");
}

TEST(a_schedule_lasts_from_start_to_start_until_an_idle_channel_counts)
{
	static const char *const names[] = { DRAM ":socket=0", DRAM ":socket=0:once" };

	for (size_t i = 0; i < LENGTH(names); i++) {
		long long value;
		double truth;
		int set;

		boot("rome");
		set = start_set(names[i]);
		traffic_steady(&traffic_one_group, 0.25, 2 * FAKE_S);
		assert_ok(PAPI_stop(set, NULL));
		assert_said("saw almost no traffic");

		assert_ok(PAPI_start(set));
		assert_false(has_usual_groups());
		truth = traffic_steady(&traffic_even, 0.25, 2 * FAKE_S);
		assert_ok(PAPI_read(set, &value));
		assert_near((double)value, truth, 0.01);
		assert_true(has_usual_groups());
	}
}

static int sampled;

static void read_sampled(int number)
{
	(void)number;
	value_of(sampled, 0);
}

static void ignore_and_read_sampled(int number)
{
	signal(number, SIG_IGN);
	value_of(sampled, 0);
}

TEST(a_read_in_a_signal_handler_does_not_reschedule)
{
	static const unsigned flags[] = { 0, 0, SA_NODEFER, SA_RESETHAND };

	for (size_t i = 0; i < LENGTH(flags); i++) {
		struct sigaction action = { .sa_handler =
						    i ? read_sampled : ignore_and_read_sampled,
					    .sa_flags = (int)flags[i] },
				 old;

		boot("rome");
		sampled = start_set(DRAM ":socket=0");
		traffic_steady(&traffic_one_group, 0.25, 2 * FAKE_S);
		assert_int_equal(sigaction(SIGUSR1, &action, &old), 0);
		assert_int_equal(raise(SIGUSR1), 0);
		assert_int_equal(sigaction(SIGUSR1, &old, NULL), 0);
		assert_true(has_usual_groups());
		fake_advance(2 * FAKE_SLICE);
		value_of(sampled, 0);
		assert_false(has_usual_groups());
		assert_said("saw almost no traffic");
	}
}

TEST(a_set_that_cannot_be_rescheduled_counts_on)
{
	double truth = 0;
	int set;

	boot("rome");
	set = start_set(DRAM ":socket=0");
	fake_refuse(FAKE_DF, EMFILE);
	for (int i = 0; i < 3; i++) {
		truth += traffic_steady(&traffic_one_group, 0.25, 2 * FAKE_S);
		assert_near((double)value_of(set, 0), truth, 0.01);
	}
	assert_true(has_usual_groups());
	assert_said("saw almost no traffic");
}

TEST(looking_for_other_users_finds_a_jobs_groups_and_leaves_it_its_share)
{
	struct zen_other_users users;
	struct zen_error err;
	struct zen_value value;
	struct counted job;

	counted_boot(&job, "rome");
	fake_rate(0.1);
	counted_start(&job, "DRAM_READ_BYTES:socket=0", "DRAM_WRITE_BYTES:socket=0");
	assert_int_equal(zen_other_users_find(&users, job.machine, ZEN_DF, &err), ZEN_OK);
	value = counted_read(&job);
	assert_int_equal(users.shared_instances, 1);
	assert_int_equal(users.nr_groups, 4);
	assert_near((double)value.running, (double)value.enabled / 4, 2);
	assert_int_equal(value.causes & ZEN_WARNINGS, 0);
	counted_end(&job);
}

int multiplex_tests(void)
{
	const struct CMUnitTest tests[] = {
		PAPI_TEST(channels_are_spread_across_groups_and_a_channel_beside_its_sum_is_free),
		PAPI_TEST(every_group_holds_a_share_of_every_sum),
		PAPI_TEST(
			a_region_shorter_than_a_time_slice_is_estimated_from_the_channels_that_ran),
		PAPI_TEST(a_long_region_scales_each_group_by_its_own_time),
		PAPI_TEST(even_bursts_in_a_region_of_a_few_dozen_time_slices_are_exact),
		PAPI_TEST(time_off_the_counters_is_carried_and_then_filled_at_the_last_rate),
		PAPI_TEST(time_carried_from_before_a_reset_is_not_added_after_it),
		PAPI_TEST(a_run_that_ends_before_an_event_had_its_time_slice_says_so),
		PAPI_TEST(a_zero_from_the_idle_half_of_the_channels_is_reported),
		PAPI_TEST(a_fading_rate_raises_no_floating_point_trap),
		PAPI_TEST(values_never_fall_and_ten_thousand_slices_add_up),
		PAPI_TEST(short_regions_are_right_with_any_populated_channels),
		PAPI_TEST(rescheduling_loses_no_traffic_and_leaves_exact_events_exact),
		PAPI_TEST(a_schedule_lasts_from_start_to_start_until_an_idle_channel_counts),
		PAPI_TEST(a_read_in_a_signal_handler_does_not_reschedule),
		PAPI_TEST(a_set_that_cannot_be_rescheduled_counts_on),
		PAPI_TEST(looking_for_other_users_finds_a_jobs_groups_and_leaves_it_its_share),
		PAPI_TEST(a_quarter_of_the_time_is_enough_and_a_fifth_is_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
