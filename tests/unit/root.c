// SPDX-License-Identifier: BSD-3-Clause
/* PAPI_AMD_UNCORE_ROOT against the node that would count, which an unpacked fixture plays. */
#include "machine/root.h"
#include "common.h"

/* Checks the machine under test against the unpacked tree; "" if it passes. */
static const char *verdict(void)
{
	struct zen_sysfs live;
	enum zen_status status;

	assert_int_equal(zen_sysfs_open(&live, zen_sysfs_default_root(), &err), ZEN_OK);
	status = zen_root_check(machine, &live, &err);
	zen_sysfs_close(&live);
	if (!status)
		return "";
	assert_contains(err.text, "PAPI_AMD_UNCORE_ROOT describes another machine");
	return err.text;
}

TEST(a_nodes_own_capture_passes_and_another_nodes_does_not)
{
	static const char *const others[] = { "milan", "genoa", "ryzen", "intel" };

	fixture_unpack("genoa-4-channels");
	use_machine("genoa-4-channels");
	assert_string_equal(verdict(), "");
	for (size_t i = 0; i < LENGTH(others); i++) {
		use_machine(others[i]);
		assert_contains(verdict(), "unset it");
	}
}

TEST(any_one_difference_that_would_change_a_count_is_found)
{
	static const struct {
		const char *path, *text, *difference;
	} changes[] = {
		{ "proc/cpuinfo", "vendor_id : AuthenticAMD\ncpu family : 26\nmodel : 2\n",
		  "family 1ah, model 02h" },
		{ FIXTURE_PMU "amd_l3/type", "99", "amd_l3 has another type" },
		{ FIXTURE_PMU "amd_df/cpumask", "0,24", "amd_df has another type or cpumask" },
		{ FIXTURE_PMU "amd_df/format/umask", "config:8-15", "amd_df has another format" },
		{ FIXTURE_PMU "amd_umc_7/type", "99", "amd_umc_7 has another type" },
		{ FIXTURE_PMU "amd_umc_8/type", "99", "other memory controllers" },
		{ "sys/devices/system/node/node2/cpulist", "8-15", "other NUMA nodes" },
	};

	use_machine("genoa-4-channels");
	for (size_t i = 0; i < LENGTH(changes); i++) {
		fixture_unpack("genoa-4-channels");
		fixture_write(changes[i].path, changes[i].text);
		assert_contains(verdict(), changes[i].difference);
	}
}

TEST(a_node_without_these_pmus_objects_only_to_a_type_that_it_uses)
{
	use_machine("ryzen");
	fixture_unpack("intel");
	assert_string_equal(verdict(), "");
	fixture_write(FIXTURE_PMU "power/type", "11");
	assert_contains(verdict(), "is that of power here");
}

TEST(a_stand_in_passes_on_any_node)
{
	fixture_unpack("threadripper");
	fixture_write(FIXTURE_PMU "amd_l3/type", "1");
	fixture_write(FIXTURE_PMU "amd_df/type", "1");
	use_machine(NULL);
	fixture_unpack("genoa-4-channels");
	assert_string_equal(verdict(), "");
}

int root_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_nodes_own_capture_passes_and_another_nodes_does_not),
		cmocka_unit_test(any_one_difference_that_would_change_a_count_is_found),
		cmocka_unit_test(a_node_without_these_pmus_objects_only_to_a_type_that_it_uses),
		cmocka_unit_test(a_stand_in_passes_on_any_node),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
