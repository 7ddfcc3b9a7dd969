// SPDX-License-Identifier: BSD-3-Clause
/* A timeline's intervals, over jobs too long to run. */
#include "job/sample_interval.h"

#include "../lib/check.h"
#include "base/clock.h"

#define DAY_NS (86400 * NS_PER_S)
#define SAMPLE_BYTES 400 /* with four events */

/* Returns the number of samples. */
static uint64_t follow(struct sample_interval *interval, uint64_t length)
{
	uint64_t samples = 0;

	for (uint64_t now = 0; now < length;)
		now += sample_interval_next(interval, 0, ++samples * SAMPLE_BYTES);
	return samples;
}

TEST(chosen_interval_holds_for_80000_samples)
{
	struct sample_interval interval = sample_interval_new(10 * NS_PER_MS);

	assert_int_equal(follow(&interval, 800 * NS_PER_S), 80000);
}

TEST(year_at_shortest_interval_is_sampled_to_its_end)
{
	struct sample_interval interval = sample_interval_new(10 * NS_PER_MS);

	assert_in_range(follow(&interval, 365 * DAY_NS) * SAMPLE_BYTES, 1, TIMELINE_MOST_BYTES);
}

TEST(day_at_default_takes_about_8000_samples)
{
	struct sample_interval interval = sample_interval_new(0);

	assert_in_range(follow(&interval, DAY_NS), 8000, 9000);
}

TEST(costly_samples_come_less_often_unless_chosen)
{
	struct sample_interval by_default = sample_interval_new(0),
			       chosen = sample_interval_new(10 * NS_PER_MS);

	assert_int_equal(sample_interval_next(&by_default, NS_PER_MS / 2, 0), NS_PER_S);
	assert_int_equal(sample_interval_next(&by_default, NS_PER_S, 0), 2 * NS_PER_S);
	assert_int_equal(sample_interval_next(&chosen, NS_PER_MS, 0), 10 * NS_PER_MS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(chosen_interval_holds_for_80000_samples),
		cmocka_unit_test(year_at_shortest_interval_is_sampled_to_its_end),
		cmocka_unit_test(day_at_default_takes_about_8000_samples),
		cmocka_unit_test(costly_samples_come_less_often_unless_chosen),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
