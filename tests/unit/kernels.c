// SPDX-License-Identifier: BSD-3-Clause
/* The ways in which released kernels present these PMUs wrongly or in part. */
#include "counting/access.h"
#include "counting/process.h"
#include "events/describe.h"
#include "common.h"

static void remove_controller(int number)
{
	char path[64];

	snprintf(path, sizeof(path), FIXTURE_PMU "amd_umc_%d", number);
	fixture_remove(path);
}

static void remove_controllers(int count)
{
	while (count--)
		remove_controller(count);
}

static void add_controller(int number, const char *cpu)
{
	char path[64], type[16];

	snprintf(type, sizeof(type), "%d", 13 + number);
	snprintf(path, sizeof(path), FIXTURE_PMU "amd_umc_%d/type", number);
	fixture_write(path, type);
	snprintf(path, sizeof(path), FIXTURE_PMU "amd_umc_%d/cpumask", number);
	fixture_write(path, cpu);
}

TEST(without_threadmask_l3_events_are_refused_and_the_fabric_works)
{
	fixture_unpack("interleaved");
	fixture_remove(FIXTURE_PMU "amd_l3/format/threadmask");
	fixture_remove(FIXTURE_PMU "amd_l3/format/slicemask");
	use_machine(NULL);
	assert_refused(ZEN_AMD_L3, "L3_MISSES", ZEN_EABSENT, "would count one thread");
	assert_refused(ZEN_AMD_L3, "RAW:event=4", ZEN_EABSENT, "would count one thread");
	assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES"), 16);
}

TEST(an_8_bit_umask_on_zen_4_refuses_fabric_events_and_means_4_counters)
{
	fixture_unpack("genoa-4-channels");
	remove_controllers(8);
	fixture_write(FIXTURE_PMU "amd_df/format/event", "config:0-7,32-35,59-60");
	fixture_write(FIXTURE_PMU "amd_df/format/umask", "config:8-15");
	use_machine(NULL);
	assert_refused(ZEN_AMD_DF, "DRAM_BYTES", ZEN_EABSENT, "no room for umask=0xffe");
	assert_contains(err.text, "RHEL 8.9 or 9.2");
	assert_refused(ZEN_AMD_DF, "RAW:event=0x1f:umask=0x7fe", ZEN_EQUALIFIER, "out of range");
	assert_true(zen_request_listed(&request, machine, ZEN_AMD_DF, 0));
	assert_string_equal(request.name, "RAW");
	assert_int_equal(machine->pmu[ZEN_DF].counters, 4);
}

TEST(amd_nb_and_amd_l2_mean_a_kernel_that_is_too_old)
{
	fixture_unpack("offline");
	fixture_remove(FIXTURE_PMU "amd_l3");
	fixture_remove(FIXTURE_PMU "amd_df");
	fixture_write(FIXTURE_PMU "amd_nb/type", "11");
	fixture_write(FIXTURE_PMU "amd_l2/type", "12");
	use_machine(NULL);
	assert_refused(ZEN_AMD_L3, "L3_MISSES", ZEN_EABSENT, "Linux 5.10 or later");
	assert_refused(ZEN_AMD_DF, "DRAM_BYTES", ZEN_EABSENT, "amd_nb and amd_l2");
}

TEST(a_domain_that_hotplug_listed_twice_is_counted_once)
{
	fixture_unpack("genoa-4-channels");
	fixture_write(FIXTURE_PMU "amd_l3/cpumask", "0-1,4,8,12,16,20,24,28,60");
	fixture_write(FIXTURE_PMU "amd_df/cpumask", "0,16-17,25");
	fixture_write(FIXTURE_PMU "amd_umc_4/cpumask", "16-17");
	use_machine(NULL);
	assert_int_equal(resolve(ZEN_AMD_L3, "L3_MISSES"), 8);
	assert_int_equal(resolve(ZEN_AMD_DF, "RAW:event=1"), 2);
	assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES"), 8);
	assert_int_equal(machine->pmu[ZEN_L3].repeats, 2);
	assert_int_equal(machine->pmu[ZEN_DF].repeats, 2);
}

TEST(controllers_listed_anew_for_each_core_die_are_counted_once)
{
	static const char *const dies[] = { "0", "4", "8", "12", "16", "20", "24", "28" };

	fixture_unpack("genoa-4-channels");
	fixture_write(FIXTURE_PMU "amd_df/cpumask", "0,4,8,12,16,20,24,28");
	for (int number = 0; number < 32; number++)
		add_controller(number, dies[number / 4]);
	use_machine(NULL);
	assert_int_equal(resolve(ZEN_AMD_DF, "RAW:event=1"), 2);
	assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES"), 8);
	assert_string_equal(terms[3].instance->pmu, "amd_umc_3");
	assert_string_equal(terms[4].instance->pmu, "amd_umc_16");
}

TEST(controllers_that_may_or_may_not_be_repeats_are_not_summed)
{
	fixture_unpack("genoa-4-channels");
	add_controller(3, "4");
	use_machine(NULL);
	assert_refused(ZEN_AMD_DF, "DRAM_BYTES:via=umc", ZEN_EABSENT, "cannot be told");
}

TEST(a_naples_die_listed_twice_is_found_by_its_numa_node)
{
	fixture_unpack("naples");
	fixture_write(FIXTURE_PMU "amd_df/cpumask", "0,4,8,16,24,32,40,48,56");
	use_machine(NULL);
	assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES"), 16);

	fixture_remove("sys/devices/system/node");
	use_machine(NULL);
	assert_refused(ZEN_AMD_DF, "DRAM_BYTES", ZEN_EABSENT, "cannot be told");
}

TEST(no_sum_is_given_where_the_kernel_hides_naples_dies)
{
	fixture_unpack("naples");
	fixture_write(FIXTURE_PMU "amd_df/cpumask", "0,32");
	for (int with_cpuid = 1; with_cpuid >= 0; with_cpuid--) {
		use_machine(NULL);
		assert_refused(ZEN_AMD_DF, "DRAM_BYTES", ZEN_EABSENT,
			       "1 of the 4 fabrics in socket 0");
		assert_refused(ZEN_AMD_DF, "DRAM_BYTES:socket=1", ZEN_EABSENT, "too low");
		assert_refused(ZEN_AMD_DF, "RAW:event=7:cpu=8", ZEN_EABSENT, "too low");
		assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES:cpu=1"), 2);
		assert_false(zen_request_listed(&request, machine, ZEN_AMD_DF, 0));
		assert_int_equal(resolve(ZEN_AMD_L3, "L3_MISSES"), 16);
		if (with_cpuid)
			fixture_remove("cpuid");
	}
}

TEST(no_sum_is_given_where_the_kernel_hides_a_zen_6_die)
{
	char causes[256] = "";

	fixture_unpack("genoa-4-channels");
	fixture_write("proc/cpuinfo", "vendor_id : AuthenticAMD\ncpu family : 26\nmodel : 81\n");
	use_machine(NULL);
	assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES"), 8);
	zen_describe_unconfirmed(causes, sizeof(causes), &request, machine);
	assert_contains(causes, "would hide a second");

	fixture_write("cpuid/0x8000001e", "0x0 0x100 0x100 0x0");
	use_machine(NULL);
	assert_refused(ZEN_AMD_DF, "DRAM_BYTES", ZEN_EABSENT, "1 of the 2 fabrics");
}

TEST(a_domain_missing_from_cpumask_spoils_only_the_sums_that_need_it)
{
	fixture_unpack("offline");
	fixture_write(FIXTURE_PMU "amd_l3/cpumask", "0,8,12,17,24,28");
	fixture_write(FIXTURE_PMU "amd_df/cpumask", "0,16");
	fixture_write(FIXTURE_CPU "cpu16/online", "0");
	use_machine(NULL);
	assert_refused(ZEN_AMD_L3, "L3_MISSES", ZEN_EABSENT, "3 of the 4 L3 domains in socket 1");
	assert_refused(ZEN_AMD_L3, "L3_MISSES:ccx=4", ZEN_EABSENT, "too low");
	assert_refused(ZEN_AMD_L3, "L3_MISSES:cpu=21", ZEN_EABSENT, "too low");
	assert_int_equal(resolve(ZEN_AMD_L3, "L3_MISSES:ccx=5"), 1);
	assert_int_equal(terms[0].instance->cpu, 24);
	assert_int_equal(resolve(ZEN_AMD_L3, "L3_MISSES:socket=0"), 3);
	assert_refused(ZEN_AMD_DF, "DRAM_BYTES", ZEN_EABSENT, "0 of the 1 fabrics in socket 1");
	assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES:socket=0"), 8);
}

TEST(a_socket_that_shows_no_controllers_leaves_dram_to_the_fabric)
{
	fixture_unpack("genoa-4-channels");
	for (int number = 4; number < 8; number++)
		remove_controller(number);
	use_machine(NULL);
	assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES"), 48);
	assert_int_equal(err.status, ZEN_OK);
	assert_refused(ZEN_AMD_DF, "DRAM_BYTES:via=umc", ZEN_EABSENT, "in socket 1");
	assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES:via=umc:socket=0"), 4);
}

TEST(a_container_that_shows_only_its_own_cpus_gets_no_partial_sum)
{
	fixture_unpack("genoa-4-channels");
	fixture_write(FIXTURE_CPU "online", "0-7");
	use_machine(NULL);
	assert_refused(ZEN_AMD_L3, "L3_MISSES", ZEN_EABSENT, "names CPU 8");
	assert_refused(ZEN_AMD_DF, "DRAM_BYTES", ZEN_EABSENT, "in a container");
}

TEST(fabric_event_bits_that_the_driver_drops_are_out_of_range)
{
	use_machine("rome");
	resolve(ZEN_AMD_DF, "RAW:event=0xfff");
	assert_int_equal(terms[0].config.word[0], 0xf000000ff);
	assert_refused(ZEN_AMD_DF, "RAW:event=0x1007", ZEN_EQUALIFIER, "the most is 4095");

	use_machine("genoa");
	resolve(ZEN_AMD_DF, "RAW:event=0x1007");
	assert_int_equal(terms[0].config.word[0], 0x1000000007);
}

TEST(any_subset_of_the_pmus_works)
{
	for (unsigned missing = 0; missing < 8; missing++) {
		bool l3 = !(missing & 1), df = !(missing & 2), umc = !(missing & 4);

		fixture_unpack("genoa-4-channels");
		if (!l3)
			fixture_remove(FIXTURE_PMU "amd_l3");
		if (!df)
			fixture_remove(FIXTURE_PMU "amd_df");
		remove_controllers(umc ? 0 : 8);
		use_machine(NULL);
		assert_int_equal(!zen_component_fault(machine, ZEN_AMD_L3), l3);
		assert_int_equal(!zen_component_fault(machine, ZEN_AMD_DF), df || umc);
		assert_int_equal(parse(ZEN_AMD_L3, "L3_MISSES"), l3 ? ZEN_OK : ZEN_EABSENT);
		assert_int_equal(parse(ZEN_AMD_DF, "LINK_OUT_BYTES"), df ? ZEN_OK : ZEN_EABSENT);
		assert_int_equal(parse(ZEN_AMD_DF, "umc_mem_clk"), umc ? ZEN_OK : ZEN_EABSENT);
		if (df || umc)
			assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES"), umc ? 8 : 48);
	}
}

TEST(zen_6_controllers_that_never_run_leave_dram_to_the_fabric)
{
	for (unsigned counters = 0; counters <= 4; counters += 4) {
		fake_boot("zen6");
		fake_counters(FAKE_UMC, counters);
		use_machine("zen6");
		zen_machine_close(machine);
		assert_int_equal(zen_machine_open(&machine, zen_sysfs_default_root(), &err),
				 ZEN_OK);
		zen_access_check(machine);
		zen_access_survey(machine);
		zen_process_close();
		assert_int_equal(parse(ZEN_AMD_DF, "DRAM_BYTES"), ZEN_OK);
		assert_int_equal(parse(ZEN_AMD_DF, "DRAM_BYTES:via=umc"),
				 counters ? ZEN_OK : ZEN_EABSENT);
		assert_int_equal(fake_stats().descriptors, 0);
		if (!counters)
			assert_refused(ZEN_AMD_DF, "umc_mem_clk", ZEN_EABSENT, "never runs");
	}
}

TEST(a_kernel_that_shows_only_socket_0_is_known_for_rhel_8_10)
{
	fixture_unpack("interleaved");
	fixture_write(FIXTURE_PMU "amd_df/cpumask", "0");
	use_machine(NULL);
	assert_refused(ZEN_AMD_DF, "DRAM_BYTES", ZEN_EABSENT, "RHEL 8.10");
	assert_contains(err.text, ":socket=0");
	assert_contains(err.text, "if it is a module");
	assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES:socket=0"), 8);

	fixture_write(FIXTURE_PMU "amd_df/cpumask", "1");
	use_machine(NULL);
	assert_refused(ZEN_AMD_DF, "DRAM_BYTES", ZEN_EABSENT, "in socket 0");
	assert_null(strstr(err.text, "RHEL"));
}

int kernel_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(without_threadmask_l3_events_are_refused_and_the_fabric_works),
		cmocka_unit_test(
			an_8_bit_umask_on_zen_4_refuses_fabric_events_and_means_4_counters),
		cmocka_unit_test(amd_nb_and_amd_l2_mean_a_kernel_that_is_too_old),
		cmocka_unit_test(a_domain_that_hotplug_listed_twice_is_counted_once),
		cmocka_unit_test(controllers_listed_anew_for_each_core_die_are_counted_once),
		cmocka_unit_test(controllers_that_may_or_may_not_be_repeats_are_not_summed),
		cmocka_unit_test(a_naples_die_listed_twice_is_found_by_its_numa_node),
		cmocka_unit_test(no_sum_is_given_where_the_kernel_hides_naples_dies),
		cmocka_unit_test(no_sum_is_given_where_the_kernel_hides_a_zen_6_die),
		cmocka_unit_test(a_domain_missing_from_cpumask_spoils_only_the_sums_that_need_it),
		cmocka_unit_test(a_socket_that_shows_no_controllers_leaves_dram_to_the_fabric),
		cmocka_unit_test(a_container_that_shows_only_its_own_cpus_gets_no_partial_sum),
		cmocka_unit_test(fabric_event_bits_that_the_driver_drops_are_out_of_range),
		cmocka_unit_test(any_subset_of_the_pmus_works),
		cmocka_unit_test(zen_6_controllers_that_never_run_leave_dram_to_the_fabric),
		cmocka_unit_test(a_kernel_that_shows_only_socket_0_is_known_for_rhel_8_10),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
