// SPDX-License-Identifier: BSD-3-Clause
/* Estimates under uneven and bursty loads: sums are unbiased, and doubtful values say so. */
#include "common.h"

#include <fenv.h>
#include <math.h>

#include "../fake/score.h"

#define DRAM "amd_df:::DRAM_BYTES:socket=0"
#define LINK "amd_df:::LINK_OUT_BYTES:socket=0"
#define LINK_0 0x7000002c7

/* The mean error, in percent, of 1 ms regions through @ms of bursty traffic. */
static double region_error(int set, struct traffic *traffic, int ms)
{
	double error = 0;

	for (int i = 0; i < ms; i++) {
		long long before = value_of(set, 0);
		double truth = traffic_bursty(traffic, FAKE_MS);

		error += 100 * fabs((double)(value_of(set, 0) - before) - truth) / truth / ms;
	}
	return error;
}

TEST(even_traffic_stays_exact_and_gets_no_warning_however_bursty)
{
	boot("rome");
	for (uint64_t seed = 1; seed <= 4; seed++) {
		struct traffic traffic = { .spread = &traffic_even, .seed = seed };
		int set = start_set(DRAM);

		assert_true(region_error(set, &traffic, 1500) < 0.1);
		drop_set(set);
	}
}

TEST(the_weights_are_learned_and_the_regions_before_that_are_reported)
{
	const struct traffic_spread *const spreads[] = { &traffic_20_percent, &traffic_first_node };

	for (size_t i = 0; i < LENGTH(spreads); i++) {
		struct traffic traffic = { .spread = spreads[i], .seed = 7 };
		int set;

		boot(spreads[i]->machine);
		set = start_set(DRAM);
		assert_true(region_error(set, &traffic, 4) > 15);
		region_error(set, &traffic, 996);
		assert_true(region_error(set, &traffic, 2000) < 3);
		assert_said("spread unevenly");
	}
}

TEST(learned_weights_are_dropped_when_the_work_moves_to_another_node)
{
	struct traffic traffic = { .spread = &traffic_first_node, .seed = 3 };
	double truth;
	long long before;
	int set;

	boot(traffic.spread->machine);
	set = start_set(DRAM);
	region_error(set, &traffic, 3000);
	assert_said("spread unevenly");

	traffic.spread = &traffic_second_node;
	before = value_of(set, 0);
	truth = 0;
	for (int ms = 0; ms < 1000; ms++) {
		truth += traffic_bursty(&traffic, FAKE_MS);
		value_of(set, 0);
	}
	assert_near((double)(value_of(set, 0) - before), truth, 5);
	assert_true(region_error(set, &traffic, 1500) < 4);
}

/* Nothing within a group shows this change. */
TEST(weights_follow_a_change_between_the_groups_within_three_seconds)
{
	const struct traffic_spread *const spreads[] = { &traffic_even, &traffic_20_percent };

	for (size_t from = 0; from < LENGTH(spreads); from++) {
		for (uint64_t gap_ms = 1; gap_ms <= 201; gap_ms += 200) {
			struct traffic traffic = { .spread = spreads[from], .seed = 5 };
			int set, regions = 0;
			double error = 0;

			boot("rome");
			set = start_set(DRAM);
			while (traffic.elapsed_ns < 11 * FAKE_S) {
				bool counts = traffic.elapsed_ns > 8 * FAKE_S;

				traffic.spread =
					spreads[traffic.elapsed_ns < 5 * FAKE_S ? from : !from];
				traffic_bursty(&traffic, gap_ms * FAKE_MS + 300 * FAKE_US);
				error += counts * region_error(set, &traffic, 1);
				regions += counts;
			}
			assert_true(error / regions < 3);
			assert_said("spread unevenly");
		}
	}
}

TEST(the_weights_of_a_long_serial_phase_are_not_applied_to_short_regions)
{
	struct traffic_spread all = traffic_first_node;
	struct traffic traffic = { .spread = &all, .seed = 1 };
	int set;

	for (size_t n = 0; n < TRAFFIC_CHANNELS; n++)
		all.share[n] = 1;
	boot(all.machine);
	set = start_set(DRAM);
	for (int phase = 0; phase < 20; phase++) {
		traffic_steady(&traffic_first_node, 0.25, 101 * FAKE_MS);
		if (phase % 2)
			assert_ok(PAPI_reset(set));
		else
			value_of(set, 0);
	}
	assert_true(region_error(set, &traffic, 100) < 0.1);
}

TEST(short_runs_of_a_lopsided_load_add_up_and_are_reported)
{
	double sum = 0, truth = 0;
	long long value;
	int set;

	boot("rome");
	set = make_set(DRAM);
	for (int run = 0; run < 2000; run++) {
		assert_ok(PAPI_start(set));
		truth += traffic_steady(&traffic_one_group, 0.25, FAKE_MS / 2);
		assert_ok(PAPI_stop(set, &value));
		sum += (double)value;
	}
	assert_near(sum, truth, 2);
	assert_contains(fake_messages(), "saw almost no traffic");
}

TEST(a_set_keeps_what_it_learned_from_one_short_run_to_the_next)
{
	static const char *const names[] = { DRAM, DRAM ":once" };

	for (size_t i = 0; i < LENGTH(names); i++) {
		long long value = 0;
		double truth = 0;
		int set;

		boot("rome");
		set = make_set(names[i]);
		for (int run = 0; run < 400; run++) {
			assert_ok(PAPI_start(set));
			truth = traffic_steady(&traffic_20_percent, 0.25, FAKE_MS);
			assert_ok(PAPI_stop(set, &value));
		}
		assert_near((double)value, truth, 0.1);
		assert_said("spread unevenly");
	}
}

TEST(a_new_set_for_each_short_region_measures_every_group_alike)
{
	double sum = 0, truth = 0;
	uint64_t seed = 9;

	boot("rome");
	for (int region = 0; region < 500; region++) {
		int set = start_set(DRAM);

		truth += traffic_steady(&traffic_20_percent, 0.25, FAKE_MS / 2);
		sum += (double)value_of(set, 0);
		drop_set(set);
		fake_advance(draw(&seed, 3 * FAKE_MS));
	}
	assert_near(sum, truth, 3);
}

/* Reads around 400 bursts that follow idle spells. Returns the run's total over the truth. */
static double read_around_bursts(int set, enum fake_kind kind, uint64_t config, double weight,
				 uint64_t busy_ms, uint64_t idle_ms)
{
	uint64_t seed = idle_ms;

	for (int burst = 0; burst < 400; burst++) {
		fake_advance(idle_ms * FAKE_MS + draw(&seed, idle_ms * FAKE_MS * 2 / 3));
		value_of(set, 0);
		fake_flow(kind, 0, config, 0.125);
		fake_advance(busy_ms * FAKE_MS);
		fake_flow(kind, 0, config, 0);
		value_of(set, 0);
	}
	return (double)value_of(set, 0) / (400 * 0.125 * weight * (double)(busy_ms * FAKE_MS));
}

/* One read at the end would be off by 5% or so too: it sees each burst or it does not. */
TEST(reading_around_bursts_does_not_bias_the_total_and_the_guesses_are_reported)
{
	for (uint64_t idle_ms = 12; idle_ms <= 120; idle_ms *= 10) {
		int set;

		boot("rome");
		set = start_set(LINK "," DRAM);
		assert_near(read_around_bursts(set, FAKE_DF, LINK_0, 32, 3, idle_ms), 1, 10);
		PAPI_shutdown();
		assert_contains(fake_messages(), "is a guess");

		boot("genoa-4-channels");
		for (int rank = 1; rank < 12; rank++)
			fake_compete(FAKE_UMC, 0, 1);
		set = start_set(DRAM ":channel=0");
		assert_near(read_around_bursts(set, FAKE_UMC, CAS_ALL, 64, 20, idle_ms), 1, 10);
		PAPI_shutdown();
		assert_contains(fake_messages(), "is a guess");
	}
}

TEST(bursts_on_one_channel_add_up_before_the_weights_are_known)
{
	double truth = 0, sum = 0;
	uint64_t seed = 4;

	boot("rome");
	flow_channels(1e-5);
	for (int run = 0; run < 100; run++) {
		int set = start_set(DRAM);

		for (int burst = 0; burst < 10; burst++) {
			fake_advance(10 * FAKE_MS + draw(&seed, 20 * FAKE_MS));
			value_of(set, 0);
			fake_flow(FAKE_DF, 0, CHANNEL(0), 0.125);
			fake_advance(3 * FAKE_MS);
			fake_flow(FAKE_DF, 0, CHANNEL(0), 1e-5);
			value_of(set, 0);
			truth += 64 * 0.125 * 3 * FAKE_MS;
		}
		sum += (double)value_of(set, 0);
		drop_set(set);
	}
	assert_near(sum, truth, 10);
	fake_messages();
}

TEST(guesses_are_reported_however_short_each_is)
{
	uint64_t seed = 6;
	int set;

	boot("rome");
	flow_channels(0.125);
	fake_flow(FAKE_DF, 0, LINK_0, 0.01);
	set = start_set(LINK "," DRAM);
	for (int region = 0; region < 40; region++) {
		fake_advance(100 * FAKE_MS + draw(&seed, 20 * FAKE_MS));
		assert_ok(PAPI_reset(set));
		fake_flow(FAKE_DF, 0, LINK_0, region % 2 ? 0.25 : 0.01);
		fake_advance(150 * FAKE_US);
		value_of(set, 0);
		fake_flow(FAKE_DF, 0, LINK_0, 0.01);
	}
	assert_said("is a guess");
}

TEST(a_residual_that_fades_raises_no_floating_point_trap)
{
	int set;

	boot("rome");
	set = start_set(LINK "," DRAM);
	feclearexcept(FE_ALL_EXCEPT);
	for (int burst = 0; burst < 3; burst++) {
		read_around_bursts(set, FAKE_DF, LINK_0, 32, 3, 12 + (uint64_t)burst);
		for (int i = 0; i < 20000; i++) {
			fake_advance(61 * FAKE_MS);
			value_of(set, 0);
		}
	}
	assert_false(fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT));
	fake_messages();
}

TEST(even_bursts_after_idle_spells_are_exact_and_get_no_warning)
{
	uint64_t seed = 2;
	int set;

	boot("rome");
	set = start_set(DRAM);
	for (int burst = 0; burst < 200; burst++) {
		long long before;
		double truth;

		traffic_steady(&traffic_even, 0, 100 * FAKE_MS + draw(&seed, 64 * FAKE_MS));
		before = value_of(set, 0);
		truth = traffic_steady(&traffic_even, 0.125, 3 * FAKE_MS);
		assert_near((double)(value_of(set, 0) - before), truth, 0.001);
	}
}

/* A run with a burst on @channels in every second time slice. Returns its value over the truth. */
static double in_step(unsigned channels, uint64_t offset_ns, int bursts)
{
	long long value;
	int set;

	boot("rome");
	set = start_set(DRAM);
	fake_advance(offset_ns);
	for (int burst = 0; burst < bursts; burst++) {
		for (int n = 0; n < 8; n++)
			fake_inject(FAKE_DF, 0, CHANNEL(n), channels >> n & 1 ? 1000 : 0);
		fake_advance(2 * FAKE_SLICE);
	}
	assert_ok(PAPI_stop(set, &value));
	return (double)value / (bursts * 64000.0 * __builtin_popcount(channels));
}

TEST(bursts_in_step_with_the_time_slices_are_right_or_reported)
{
	static const unsigned split_evenly[] = { 0x03, 0x05, 0x0f, 0x55, 0xc0, 0xff };

	for (uint64_t offset = FAKE_MS; offset < 2 * FAKE_SLICE; offset += FAKE_SLICE) {
		for (size_t i = 0; i < LENGTH(split_evenly); i++) {
			assert_near(in_step(split_evenly[i], offset, 625), 1, 1);
			fake_messages();
		}
		for (int bursts = 25; bursts <= 625; bursts *= 25) {
			if (in_step(0x09, offset, bursts) < 1)
				assert_said("saw nothing in its time slices");
			else
				assert_said("keep step with the time slices");
		}
	}
}

/* Starves @names on Rome, and returns the line that says so. */
static const char *starve(const char *names)
{
	int set;

	boot("rome");
	set = start_set(names);
	fake_pin(FAKE_DF, FAKE_ALL, 4);
	fake_advance(FAKE_S);
	value_of(set, 0);
	return fake_messages();
}

TEST(no_warning_advises_what_the_user_already_does)
{
	const char *said;
	int set;

	assert_contains(starve(DRAM), "use :once");
	said = starve(DRAM ":once," DRAM ":once:time=running");
	assert_contains(said, "starved");
	assert_null(strstr(said, ":once"));

	for (int events = 1; events <= 2; events++) {
		boot("rome");
		set = start_set(events == 1 ? DRAM "," DRAM ":time=running" : DRAM "," LINK);
		fake_advance(FAKE_S);
		drop_set(set);
		said = fake_messages();
		assert_contains(said, "saw nothing");
		assert_int_equal(strstr(said, "fewer events") != NULL, events == 2);
	}
}

TEST(a_periodic_even_load_is_not_learned_as_uneven)
{
	for (uint64_t period_ms = 8; period_ms <= 40; period_ms += 16) {
		int set;

		boot("rome");
		set = start_set(DRAM);
		fake_advance(FAKE_MS / 2);
		for (uint64_t ms = 0; ms < 2000; ms += period_ms) {
			long long before = value_of(set, 0);
			double truth = traffic_steady(&traffic_even, 0.3, 3 * FAKE_MS);

			assert_near((double)(value_of(set, 0) - before), truth, 0.01);
			traffic_steady(&traffic_even, 0.03, (period_ms - 3) * FAKE_MS);
		}
		drop_set(set);
		assert_string_equal(fake_messages(), "");
	}
}

/* A region of a link's traffic. Returns its value over the truth. */
static double link_region(int set, double per_ns, uint64_t ms)
{
	long long before = value_of(set, 0);

	fake_flow(FAKE_DF, 0, LINK_0, per_ns);
	fake_advance(ms * FAKE_MS);
	return (double)(value_of(set, 0) - before) / (32 * per_ns * (double)(ms * FAKE_MS));
}

TEST(a_busy_phases_residual_does_not_spoil_the_quiet_regions_after_it)
{
	for (int busy = 5; busy < 8; busy++) {
		int set;

		boot("rome");
		flow_channels(0.01);
		set = start_set(LINK "," DRAM);
		link_region(set, 0.125, 200);
		for (int i = 0; i < busy; i++)
			link_region(set, 0.125, 10);
		for (int i = 0; i < 100; i++)
			assert_near(link_region(set, 0.00125, 10), 1, 3);
	}
}

TEST(the_rate_of_a_short_region_long_ago_fills_no_gap)
{
	int set;

	boot("rome");
	flow_channels(0.01);
	set = start_set(LINK "," DRAM);
	link_region(set, 0.001, 20);
	for (uint64_t phase = 0; phase < 3; phase++) {
		link_region(set, 0.125, 2400 + 4 * phase);
		link_region(set, 0.125, 240);
		assert_near(link_region(set, 0.125, 2), 1, 3);
	}
	fake_messages(); /* the load has changed, so some are called guesses */
}

TEST(a_zero_since_a_reset_is_reported_whatever_was_counted_before)
{
	int set;

	boot("rome");
	set = start_set(DRAM);
	traffic_steady(&traffic_even, 0.1, 96 * FAKE_MS);
	assert_ok(PAPI_reset(set));
	traffic_steady(&traffic_even, 0, FAKE_S);
	drop_set(set);
	assert_said("saw nothing in its time slices");
}

TEST(short_regions_at_any_spacing_are_within_3_percent_and_within_narrow_bounds)
{
	const struct traffic_spread *const spreads[] = { &traffic_20_percent, &traffic_scattered,
							 &traffic_first_node, &traffic_one_group };
	static const uint64_t gaps_ms[] = { 0, 200, 2000 };

	for (size_t i = 0; i < LENGTH(spreads); i++) {
		for (size_t g = 0; g < LENGTH(gaps_ms); g++) {
			struct score score = score_of(
				&(struct trial){ spreads[i], FAKE_MS, gaps_ms[g] * FAKE_MS,
						 2 * FAKE_S, 8 * FAKE_S, gaps_ms[g] ? 12 : 2000 });

			assert_true(score.error < 3);
			assert_true(score.coverage >= 95);
			assert_true(score.width < 15);
		}
	}
}

TEST(the_bounds_hold_a_load_that_no_weights_describe)
{
	const struct traffic_spread *const spreads[] = { &traffic_jittery, &traffic_one_counter };
	static const double most_width[][2] = { { 40, 8 }, { 300, 60 } }; /* at 1 and 100 ms */

	for (size_t i = 0; i < LENGTH(spreads); i++) {
		for (uint64_t ms = 1; ms <= 100; ms *= 100) {
			struct score score = score_of(
				&(struct trial){ spreads[i], ms * FAKE_MS, 0, 0, 5 * FAKE_S, 100 });

			assert_true(score.coverage >= 95);
			assert_true(score.width < most_width[i][ms > 1]);
		}
	}
}

TEST(an_exact_count_is_its_own_bounds_and_one_never_measured_is_not_bounded_by_0)
{
	struct counted c;
	struct zen_value value;

	counted_boot(&c, "rome");
	flow_channels(0.25);
	counted_start(&c, "DRAM_BYTES:socket=0:channel=0", NULL);
	fake_advance(FAKE_S);
	value = counted_read(&c);
	assert_int_equal(value.count, 16 * FAKE_S);
	assert_int_equal(value.low, value.count);
	assert_int_equal(value.high, value.count);

	counted_start(&c, "DRAM_BYTES:socket=0:channel=0", NULL);
	fake_pin(FAKE_DF, 0, 4);
	fake_advance(FAKE_S);
	value = counted_read(&c);
	assert_int_equal(value.low, 0);
	assert_true(value.high >= 16 * (long long)FAKE_S);
	counted_end(&c);
}

TEST(the_bounds_hold_a_count_that_wrapped_unseen)
{
	const uint64_t ns = FAKE_S * 3600 * 100; /* 2^48 take 78 hours */
	struct zen_value value;
	struct counted c;

	counted_boot(&c, "rome");
	flow_channels(1);
	counted_start(&c, "DRAM_BYTES:socket=0:channel=0", NULL);
	fake_advance(ns);
	value = counted_read(&c);
	assert_true((uint64_t)value.count < 64 * ns);
	assert_in_range(64 * ns, value.low, value.high);
	counted_end(&c);
}

TEST(a_periodic_even_load_is_not_learned_as_uneven_from_long_intervals)
{
	int set;

	boot("rome");
	set = start_set(DRAM);
	fake_advance(FAKE_MS / 2);
	for (int second = 0; second < 6; second++) {
		long long before = value_of(set, 0);
		double truth = traffic_steady(&traffic_even, 0.3, 3 * FAKE_MS);

		/* Only a short interval with both groups in it shows that the load is even. */
		if (second > 2)
			assert_near((double)(value_of(set, 0) - before), truth, 0.01);
		value_of(set, 0);
		traffic_steady(&traffic_even, 0.03, 5 * FAKE_MS);
		value_of(set, 0);
		for (int period = 0; period < 124; period++) {
			traffic_steady(&traffic_even, 0.3, 3 * FAKE_MS);
			traffic_steady(&traffic_even, 0.03, 5 * FAKE_MS);
		}
	}
	fake_messages(); /* the first seconds' regions were off */
}

int estimate_tests(void)
{
	const struct CMUnitTest tests[] = {
		PAPI_TEST(even_traffic_stays_exact_and_gets_no_warning_however_bursty),
		PAPI_TEST(the_weights_are_learned_and_the_regions_before_that_are_reported),
		PAPI_TEST(learned_weights_are_dropped_when_the_work_moves_to_another_node),
		PAPI_TEST(weights_follow_a_change_between_the_groups_within_three_seconds),
		PAPI_TEST(the_weights_of_a_long_serial_phase_are_not_applied_to_short_regions),
		PAPI_TEST(short_runs_of_a_lopsided_load_add_up_and_are_reported),
		PAPI_TEST(a_set_keeps_what_it_learned_from_one_short_run_to_the_next),
		PAPI_TEST(a_new_set_for_each_short_region_measures_every_group_alike),
		PAPI_TEST(
			reading_around_bursts_does_not_bias_the_total_and_the_guesses_are_reported),
		PAPI_TEST(bursts_on_one_channel_add_up_before_the_weights_are_known),
		PAPI_TEST(guesses_are_reported_however_short_each_is),
		PAPI_TEST(a_residual_that_fades_raises_no_floating_point_trap),
		PAPI_TEST(even_bursts_after_idle_spells_are_exact_and_get_no_warning),
		PAPI_TEST(bursts_in_step_with_the_time_slices_are_right_or_reported),
		PAPI_TEST(no_warning_advises_what_the_user_already_does),
		PAPI_TEST(a_periodic_even_load_is_not_learned_as_uneven),
		PAPI_TEST(a_busy_phases_residual_does_not_spoil_the_quiet_regions_after_it),
		PAPI_TEST(the_rate_of_a_short_region_long_ago_fills_no_gap),
		PAPI_TEST(
			short_regions_at_any_spacing_are_within_3_percent_and_within_narrow_bounds),
		PAPI_TEST(the_bounds_hold_a_load_that_no_weights_describe),
		PAPI_TEST(
			an_exact_count_is_its_own_bounds_and_one_never_measured_is_not_bounded_by_0),
		PAPI_TEST(a_periodic_even_load_is_not_learned_as_uneven_from_long_intervals),
		PAPI_TEST(the_bounds_hold_a_count_that_wrapped_unseen),
		PAPI_TEST(a_zero_since_a_reset_is_reported_whatever_was_counted_before),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
