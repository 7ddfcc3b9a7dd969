// SPDX-License-Identifier: BSD-3-Clause
/* Whether the fabric or the memory controllers count a DRAM event. */
#include "events/describe.h"
#include "events/via.h"
#include "common.h"

#define VARIABLE "PAPI_AMD_UNCORE_VIA"

static int forget_variable(void **state __attribute__((unused)))
{
	return unsetenv(VARIABLE);
}

static const char *source_of(const char *name)
{
	resolve(ZEN_AMD_DF, name);
	return zen_kind_name(request.formula.kind);
}

TEST(several_numa_nodes_in_a_socket_leave_dram_to_the_fabric)
{
	use_machine("genoa");
	assert_string_equal(source_of("DRAM_BYTES"), "amd_umc");

	use_machine("genoa-nps4");
	assert_string_equal(source_of("DRAM_READ_BYTES"), "amd_df");
	assert_string_equal(source_of("DRAM_WRITE_BYTES:socket=1"), "amd_df");
	assert_string_equal(source_of("DRAM_BYTES:channel=11"), "amd_df");
	assert_int_equal(request.choice, ZEN_BY_NUMA_MODE);
	assert_string_equal(source_of("DRAM_BYTES:via=umc"), "amd_umc");

	/* Its controllers are numbered past the fabric's channels. */
	use_machine("zen6");
	assert_string_equal(source_of("DRAM_BYTES"), "amd_df");
	assert_string_equal(source_of("DRAM_BYTES:channel=0"), "amd_umc");
	assert_string_equal(source_of("DRAM_BYTES:channel=31"), "amd_umc");
}

TEST(a_channel_of_a_partly_populated_socket_keeps_its_number)
{
	fixture_unpack("genoa-nps4");
	fixture_remove(FIXTURE_PMU "amd_umc_23");
	use_machine(NULL);
	assert_string_equal(source_of("DRAM_BYTES"), "amd_df");
	assert_string_equal(source_of("DRAM_BYTES:channel=0"), "amd_umc");
	assert_true(zen_via_is_disputed(&request, machine));
}

TEST(a_numa_node_with_no_cpus_does_not_split_a_socket)
{
	fixture_unpack("genoa-4-channels");
	fixture_write("sys/devices/system/node/node2/cpulist", "\n");
	use_machine(NULL);
	assert_string_equal(source_of("DRAM_BYTES"), "amd_umc");
}

TEST(the_controllers_keep_whatever_the_fabric_cannot_cover)
{
	const char *why[ZEN_MAX_UNCONFIRMED];

	fixture_unpack("genoa-4-channels");
	fixture_write("sys/devices/system/node/node2/cpulist", "8-15\n");
	fixture_write(FIXTURE_PMU "amd_df/cpumask", "0");
	use_machine(NULL);
	assert_string_equal(source_of("DRAM_BYTES:socket=0"), "amd_df");
	assert_string_equal(source_of("DRAM_BYTES:cpu=3"), "amd_df");
	assert_string_equal(source_of("DRAM_BYTES:socket=1"), "amd_umc");
	assert_string_equal(source_of("DRAM_BYTES:socket=job"), "amd_umc");
	assert_string_equal(source_of("DRAM_BYTES"), "amd_umc");
	assert_int_equal(zen_request_unconfirmed(&request, machine, why), 1);
	assert_contains(why[0], "several NUMA nodes");

	fixture_remove(FIXTURE_PMU "amd_df");
	use_machine(NULL);
	assert_string_equal(source_of("DRAM_BYTES:socket=0"), "amd_umc");

	/* A Threadripper of Zen 4 has NUMA modes, but no sum over its fabric. */
	fixture_unpack("ryzen");
	fixture_write("sys/devices/system/node/node1/cpulist", "8-15\n");
	use_machine(NULL);
	assert_string_equal(source_of("DRAM_BYTES"), "amd_umc");
}

TEST(the_variable_chooses_for_names_with_no_via)
{
	use_machine("genoa");
	setenv(VARIABLE, " DF\r\n", 1);
	assert_string_equal(source_of("DRAM_BYTES"), "amd_df");
	assert_string_equal(request.name, "DRAM_BYTES");
	assert_string_equal(source_of("DRAM_BYTES:via=umc"), "amd_umc");
	assert_string_equal(source_of("umc_cas_cmd.rd"), "amd_umc");

	use_machine("genoa-nps4");
	setenv(VARIABLE, "umc", 1);
	assert_string_equal(source_of("DRAM_BYTES"), "amd_umc");
	assert_string_equal(source_of("DRAM_LOCAL_BYTES"), "amd_df");
	setenv(VARIABLE, "", 1);
	assert_string_equal(source_of("DRAM_BYTES"), "amd_df");
}

TEST(the_variable_loses_no_event_and_is_not_overruled_in_silence)
{
	const char *why[ZEN_MAX_UNCONFIRMED];

	setenv(VARIABLE, "umc", 1);
	use_machine("milan");
	assert_string_equal(source_of("DRAM_BYTES"), "amd_df");
	assert_int_equal(zen_request_unconfirmed(&request, machine, why), 0);

	use_machine("genoa-no-umc");
	assert_string_equal(source_of("DRAM_BYTES"), "amd_df");
	assert_int_equal(zen_request_unconfirmed(&request, machine, why), 1);
	assert_contains(why[0], VARIABLE);
}

TEST(a_mistyped_variable_is_refused)
{
	use_machine("genoa");
	setenv(VARIABLE, "fabric", 1);
	assert_refused(ZEN_AMD_DF, "DRAM_BYTES", ZEN_EQUALIFIER, "df or umc, not \"fabric\"");
	assert_string_equal(source_of("DRAM_BYTES:via=df"), "amd_df");
}

int via_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(several_numa_nodes_in_a_socket_leave_dram_to_the_fabric),
		cmocka_unit_test(a_channel_of_a_partly_populated_socket_keeps_its_number),
		cmocka_unit_test(a_numa_node_with_no_cpus_does_not_split_a_socket),
		cmocka_unit_test(the_controllers_keep_whatever_the_fabric_cannot_cover),
		cmocka_unit_test_teardown(the_variable_chooses_for_names_with_no_via,
					  forget_variable),
		cmocka_unit_test_teardown(
			the_variable_loses_no_event_and_is_not_overruled_in_silence,
			forget_variable),
		cmocka_unit_test_teardown(a_mistyped_variable_is_refused, forget_variable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
