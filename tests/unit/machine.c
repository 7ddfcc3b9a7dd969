// SPDX-License-Identifier: BSD-3-Clause
/* Discovery: processors, topology, and what is said when a PMU is missing or a file is bad. */
#include "counting/access.h"
#include "base/text.h"
#include "common.h"

#include <errno.h>

static void write_cpuinfo(unsigned family, unsigned model, const char *name, const char *flags)
{
	char text[512];

	snprintf(text, sizeof(text),
		 "processor\t: 0\nvendor_id\t: AuthenticAMD\ncpu family\t: %u\nmodel\t\t: %u\n"
		 "model name\t: %s\ncpu MHz\t\t: 2250.000\nflags\t\t: fpu %s\n",
		 family, model, name, flags);
	fixture_write("proc/cpuinfo", text);
}

TEST(each_fixture_has_its_sockets_domains_and_counters)
{
	static const struct {
		const char *name;
		int sockets, nodes;
		size_t l3s, fabrics, controllers;
		unsigned fabric_counters;
	} expected[] = {
		{ "naples", 2, 8, 16, 8, 0, 4 },
		{ "rome", 2, 8, 32, 2, 0, 4 },
		{ "milan", 2, 2, 16, 2, 0, 4 },
		{ "genoa", 2, 2, 24, 2, 24, 16 },
		{ "genoa-4-channels", 2, 2, 8, 2, 8, 16 },
		{ "genoa-no-umc", 2, 2, 24, 2, 0, 16 },
		{ "turin", 2, 2, 32, 2, 24, 16 },
		{ "zen6", 2, 4, 16, 4, 64, 16 },
		{ "ryzen", 1, 1, 2, 1, 2, 4 },
		{ "threadripper", 1, 1, 8, 1, 0, 4 },
		{ "unknown", 1, 1, 2, 1, 2, 16 },
		{ "offline", 2, 2, 7, 2, 0, 4 },
		{ "interleaved", 2, 2, 16, 2, 0, 4 },
	};

	for (size_t i = 0; i < LENGTH(expected); i++) {
		use_machine(expected[i].name);
		assert_int_equal(machine->topology.sockets, expected[i].sockets);
		assert_int_equal(machine->topology.nodes, expected[i].nodes);
		assert_int_equal(machine->pmu[ZEN_L3].nr_instances, expected[i].l3s);
		assert_int_equal(machine->pmu[ZEN_DF].nr_instances, expected[i].fabrics);
		assert_int_equal(machine->pmu[ZEN_UMC].nr_instances, expected[i].controllers);
		assert_int_equal(machine->pmu[ZEN_DF].counters, expected[i].fabric_counters);
		for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++)
			assert_int_equal(machine->pmu[kind].hidden.status, ZEN_OK);
	}
}

TEST(models_map_to_generations_as_in_the_kernel)
{
	static const struct {
		unsigned family, model, zen;
		const char *name, *server;
	} expected[] = {
		{ 0x17, 0x01, 1, "AMD EPYC 7601", "Naples" },
		{ 0x17, 0x01, 1, "AMD Ryzen 7 1800X", NULL },
		{ 0x17, 0x2f, 1, "", NULL },
		{ 0x17, 0x31, 2, "QEMU TCG CPU", "Rome" },
		{ 0x17, 0x31, 2, "AMD Ryzen Threadripper PRO 3995WX", NULL },
		{ 0x17, 0x50, 1, "", NULL },
		{ 0x17, 0x71, 2, "", NULL },
		{ 0x17, 0x80, 0, "", NULL },
		{ 0x17, 0x91, 2, "", NULL },
		{ 0x17, 0xa0, 2, "", NULL },
		{ 0x19, 0x01, 3, "AMD EPYC 7V13", "Milan" },
		{ 0x19, 0x08, 3, "", NULL },
		{ 0x19, 0x18, 4, "", NULL },
		{ 0x19, 0x30, 3, "AMD EPYC 7A53", "Trento" },
		{ 0x19, 0x5f, 3, "", NULL },
		{ 0x19, 0x61, 4, "AMD EPYC 4564P", NULL },
		{ 0x19, 0x90, 4, "AMD Instinct MI300A", NULL },
		{ 0x19, 0xa0, 4, "AMD EPYC 9754", "Bergamo" },
		{ 0x19, 0xa0, 4, "AMD EPYC 8534P", "Siena" },
		{ 0x19, 0xb0, 0, "", NULL },
		{ 0x1a, 0x11, 5, "AMD EPYC 9965", "Turin dense" },
		{ 0x1a, 0x30, 0, "", NULL },
		{ 0x1a, 0x44, 5, "", NULL },
		{ 0x1a, 0x50, 6, "", NULL },
		{ 0x1a, 0x70, 5, "", NULL },
		{ 0x1a, 0x80, 6, "", NULL },
		{ 0x1a, 0xd7, 5, "", NULL },
		{ 0x1a, 0xd8, 6, "", NULL },
		{ 0x1b, 0x01, 0, "", NULL },
	};

	fixture_unpack("ryzen");
	for (size_t i = 0; i < LENGTH(expected); i++) {
		const struct zen_model *known;

		write_cpuinfo(expected[i].family, expected[i].model, expected[i].name, "");
		use_machine(NULL);
		known = &machine->processor.known;
		assert_int_equal(zen_model_number(known), expected[i].zen);
		assert_string_equal(known->server ? known->server : "-",
				    expected[i].server ? expected[i].server : "-");
	}
}

TEST(an_mi300a_gets_no_byte_totals)
{
	fixture_unpack("ryzen");
	write_cpuinfo(0x19, 0x90, "AMD Instinct MI300A", "");
	use_machine(NULL);
	assert_refused(ZEN_AMD_DF, "DRAM_BYTES", ZEN_EABSENT, "EPYC servers");
	assert_int_equal(resolve(ZEN_AMD_DF, "umc_cas_cmd.rd"), 2);
}

TEST(domains_are_numbered_by_their_lowest_cpu)
{
	use_machine("interleaved");
	assert_int_equal(resolve(ZEN_AMD_L3, "L3_MISSES:ccx=1"), 1);
	assert_int_equal(terms[0].instance->cpu, 1);
	assert_int_equal(resolve(ZEN_AMD_L3, "L3_MISSES:ccx=2"), 1);
	assert_int_equal(terms[0].instance->cpu, 4);
	assert_int_equal(resolve(ZEN_AMD_L3, "L3_MISSES:socket=1"), 8);
	for (size_t i = 0; i < 8; i++)
		assert_int_equal(terms[i].instance->cpu, 4 * i + 1);
}

TEST(sockets_are_numbered_by_their_lowest_cpu_not_their_package_id)
{
	fixture_unpack("ryzen");
	fixture_write(FIXTURE_CPU "cpu0/topology/physical_package_id", "9");
	fixture_write(FIXTURE_CPU "cpu8/topology/physical_package_id", "3");
	use_machine(NULL);
	assert_int_equal(resolve(ZEN_AMD_L3, "L3_MISSES:socket=0"), 1);
	assert_int_equal(terms[0].instance->cpu, 0);
}

TEST(controllers_are_sorted_by_number_and_placed_by_their_cpumask)
{
	use_machine("genoa");
	assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES:channel=10"), 2);
	assert_string_equal(terms[0].instance->pmu, "amd_umc_10");
	assert_string_equal(terms[1].instance->pmu, "amd_umc_22");

	fixture_unpack("genoa-4-channels");
	fixture_write(FIXTURE_PMU "amd_umc_3/cpumask", "16");
	use_machine(NULL);
	assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES:socket=0"), 3);
	assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES:socket=1"), 5);
	assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES:channel=4"), 1);
	assert_refused(ZEN_AMD_DF, "DRAM_BYTES:socket=0:channel=4", ZEN_EQUALIFIER, "no channel 4");
}

TEST(a_cpu_finds_its_fabric_among_several)
{
	use_machine("naples");
	assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES:cpu=79"), 2);
	assert_int_equal(terms[0].instance->cpu, 8);

	/* With the dies interleaved as one NUMA node, only a fabric's own L3 is certain. */
	fixture_unpack("naples");
	fixture_remove("sys/devices/system/node");
	use_machine(NULL);
	assert_int_equal(resolve(ZEN_AMD_DF, "DRAM_BYTES:cpu=11"), 2);
	assert_int_equal(terms[0].instance->cpu, 8);
	assert_refused(ZEN_AMD_DF, "DRAM_BYTES:cpu=12", ZEN_EQUALIFIER, "use :socket=0");
}

TEST(an_offline_cpu_cannot_be_named)
{
	use_machine("offline");
	assert_refused(ZEN_AMD_L3, "L3_MISSES:cpu=16", ZEN_EQUALIFIER, "CPU 16 is offline");
	assert_int_equal(resolve(ZEN_AMD_L3, "L3_MISSES:cpu=19"), 1);
	assert_int_equal(terms[0].instance->cpu, 17);
}

static const char *fault_of(enum zen_component component)
{
	const struct zen_error *fault = zen_component_fault(machine, component);

	return fault ? fault->text : "";
}

static void assert_both_say(const char *cause)
{
	assert_contains(fault_of(ZEN_AMD_L3), cause);
	assert_contains(fault_of(ZEN_AMD_DF), cause);
}

TEST(each_reason_for_no_pmu_has_its_own_remedy)
{
	use_machine("intel");
	assert_both_say("not an AMD processor; use the perf_event_uncore component");

	fixture_unpack("intel");
	fixture_write("proc/cpuinfo", "processor\t: 0\ncpu\t\t: POWER10 (architected)\n");
	use_machine(NULL);
	assert_both_say("not an AMD processor");
	write_cpuinfo(0x15, 2, "AMD Opteron", "perfctr_nb");
	use_machine(NULL);
	assert_both_say("older than Zen");
	write_cpuinfo(0x19, 1, "AMD EPYC", "hypervisor topoext");
	use_machine(NULL);
	assert_both_say("virtual machine");
	write_cpuinfo(0x19, 1, "AMD EPYC", "perfctr_nb perfctr_llc");
	use_machine(NULL);
	assert_both_say("sudo modprobe amd-uncore");
	write_cpuinfo(0x19, 1, "AMD EPYC", "hypervisor perfctr_nb");
	use_machine(NULL);
	assert_both_say("sudo modprobe amd-uncore");
	assert_both_say("linux-modules-extra");
	assert_both_say("built in");
	fixture_write("proc/cpuinfo", "vendor_id : HygonGenuine\ncpu family : 24\nmodel : 0\n"
				      "flags : perfctr_nb perfctr_llc\n");
	use_machine(NULL);
	assert_both_say("sudo modprobe amd-uncore");
	fixture_remove("sys/bus");
	use_machine(NULL);
	assert_both_say("mount sysfs");
}

TEST(a_refused_trial_names_the_level_and_what_works_at_it)
{
	static const struct {
		int error;
		const char *level, *cause, *works;
	} expected[] = {
		{ EACCES, "1", "perf_event_paranoid is 1", "CAP_PERFMON" },
		{ EACCES, "2\n", "papi_amd_uncored and add you to the group perf_users",
		  "CAP_PERFMON" },
		{ EACCES, "3", "perf_event_paranoid is 3", "only root or CAP_SYS_ADMIN" },
		{ EACCES, "-1", "security module", "allow it" },
		{ EPERM, "2", "seccomp", "--cap-add PERFMON" },
		{ ENOSYS, "0", "seccomp", "allow it" },
	};

	fake_boot("offline");
	fixture_unpack("offline");
	for (size_t i = 0; i < LENGTH(expected); i++) {
		fixture_write("proc/sys/kernel/perf_event_paranoid", expected[i].level);
		fake_refuse(FAKE_L3, expected[i].error);
		fake_refuse(FAKE_DF, expected[i].error);
		use_machine(NULL);
		zen_access_check(machine);
		assert_both_say(expected[i].cause);
		assert_both_say(expected[i].works);
	}
}

static char original[8192];
static const char *wanted;

static void keep_original(const char *path, const char *text)
{
	if (strcmp(path, wanted) == 0)
		zen_append(original, sizeof(original), "%s\n", text);
}

/* Whether @name is refused with a cause, by whichever step meets the damage first. */
static bool is_refused(enum zen_component component, const char *name)
{
	zen_machine_close(machine);
	machine = NULL;
	if (zen_machine_open(&machine, zen_sysfs_default_root(), &err))
		return *err.text;
	zen_machine_survey(machine);
	return parse(component, name) && *err.text;
}

TEST(a_missing_empty_or_malformed_file_gives_a_cause)
{
	static const struct {
		const char *path, *event;
	} files[] = {
		{ "proc/cpuinfo", "L3_MISSES" },
		{ FIXTURE_CPU "online", "L3_MISSES" },
		{ FIXTURE_CPU "cpu4/topology/physical_package_id", "L3_MISSES" },
		{ FIXTURE_CPU "cpu4/cache/index3/level", "L3_MISSES" },
		{ FIXTURE_CPU "cpu4/cache/index3/shared_cpu_list", "L3_MISSES" },
		{ FIXTURE_PMU "amd_l3/type", "L3_MISSES" },
		{ FIXTURE_PMU "amd_l3/cpumask", "L3_MISSES" },
		{ FIXTURE_PMU "amd_l3/format/event", "L3_MISSES" },
		{ FIXTURE_PMU "amd_l3/format/umask", "L3_MISSES" },
		{ FIXTURE_PMU "amd_l3/format/threadmask", "L3_MISSES" },
		{ FIXTURE_PMU "amd_l3/format/sliceid", "L3_MISS_LATENCY_NS" },
		{ FIXTURE_PMU "amd_df/type", "DRAM_BYTES:via=df" },
		{ FIXTURE_PMU "amd_df/cpumask", "DRAM_BYTES:via=df" },
		{ FIXTURE_PMU "amd_df/format/umask", "DRAM_BYTES:via=df" },
		{ FIXTURE_PMU "amd_umc_0/format/rdwrmask", "DRAM_READ_BYTES:via=umc" },
		{ FIXTURE_PMU "amd_umc_5/type", "DRAM_BYTES:via=umc" },
		{ FIXTURE_PMU "amd_umc_7/cpumask", "DRAM_BYTES:via=umc" },
	};
	static char endless[20000];
	const char *const damage[] = { "",
				       "\n",
				       "junk\n",
				       "-1\n",
				       "7-3\n",
				       "99999999999999999999\n",
				       "config:64\n",
				       "\xff\xfe\n",
				       endless };

	memset(endless, '1', sizeof(endless) - 1);
	fixture_unpack("genoa-4-channels");
	for (size_t i = 0; i < LENGTH(files); i++) {
		enum zen_component component = component_of(files[i].event);

		for (size_t d = 0; d < LENGTH(damage); d++) {
			fixture_write(files[i].path, damage[d]);
			if (!is_refused(component, files[i].event))
				stop_test("%s may hold \"%.20s\"", files[i].path, damage[d]);
		}
		fixture_remove(files[i].path);
		assert_true(is_refused(component, files[i].event));

		wanted = files[i].path;
		*original = '\0';
		fixture_each_line("genoa-4-channels", keep_original);
		fixture_write(files[i].path, original);
		assert_false(is_refused(component, files[i].event));
	}
}

TEST(fields_that_overlap_are_refused)
{
	fixture_unpack("offline");
	fixture_write(FIXTURE_PMU "amd_l3/format/umask", "config:4-11\n");
	use_machine(NULL);
	assert_contains(fault_of(ZEN_AMD_L3), "overlaps");
}

TEST(type_and_field_positions_come_from_sysfs)
{
	fixture_unpack("offline");
	fixture_write(FIXTURE_PMU "amd_l3/type", " 77 \r\n");
	fixture_write(FIXTURE_PMU "amd_l3/format/event", "config2:4-11\n");
	fixture_write(FIXTURE_PMU "amd_l3/format/umask", "config1:0-3,60-63\n");
	use_machine(NULL);
	resolve(ZEN_AMD_L3, "L3_ACCESSES");
	assert_int_equal(terms[0].instance->type, 77);
	assert_int_equal(terms[0].config.word[0], 0);
	assert_int_equal(terms[0].config.word[1], 0xf00000000000000f);
	assert_int_equal(terms[0].config.word[2], 0x40);
}

TEST(a_bad_file_disables_only_the_events_that_need_it)
{
	static const struct {
		const char *path, *lost, *kept;
	} files[] = {
		{ "sys/devices/system/node/node1/cpulist", NULL, "L3_MISSES" },
		{ "sys/devices/system/node/node1/cpulist", NULL, "DRAM_BYTES" },
		{ FIXTURE_CPU "cpu4/cache/index3/level", "L3_MISSES", "DRAM_BYTES" },
		{ FIXTURE_PMU "amd_l3/format/sliceid", "L3_MISS_LATENCY_NS", "L3_MISSES" },
		{ FIXTURE_PMU "amd_l3/format/coreid", "L3_MISSES:coreid=1", "L3_MISSES" },
		{ FIXTURE_PMU "amd_l3/format/enallcores", "L3_MISSES:threadmask=1", "L3_MISSES" },
		{ FIXTURE_PMU "amd_l3/perf_event_mux_interval_ms", NULL, "L3_MISSES" },
		{ FIXTURE_PMU "amd_df/format/umask", "DRAM_LOCAL_BYTES", "DRAM_BYTES" },
		{ FIXTURE_PMU "amd_umc_0/format/rdwrmask", "DRAM_READ_BYTES:via=umc",
		  "DRAM_BYTES:via=umc" },
		{ FIXTURE_PMU "amd_umc_5/type", "DRAM_BYTES:via=umc", "DRAM_BYTES" },
	};

	for (size_t i = 0; i < LENGTH(files); i++) {
		fixture_unpack("genoa-4-channels");
		fixture_write(files[i].path, "junk\n");
		for (int missing = 0; missing <= 1; missing++) {
			if (missing)
				fixture_remove(files[i].path);
			use_machine(NULL);
			resolve(component_of(files[i].kept), files[i].kept);
			if (files[i].lost && !parse(component_of(files[i].lost), files[i].lost))
				stop_test("%s does not need %s", files[i].lost, files[i].path);
		}
	}
}

TEST(channels_are_counted_only_where_a_controller_is_known_to_be_one)
{
	static const struct {
		const char *name;
		size_t channels;
	} expected[] = {
		{ "genoa", 24 },       { "genoa-4-channels", 8 },
		{ "turin", 24 },       { "genoa-nps4", 0 },
		{ "genoa-no-umc", 0 }, { "rome", 0 },
		{ "ryzen", 0 },	       { "zen6", 0 },
	};

	for (size_t i = 0; i < LENGTH(expected); i++) {
		use_machine(expected[i].name);
		assert_int_equal(zen_machine_channels(machine), expected[i].channels);
	}
}

int machine_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_fixture_has_its_sockets_domains_and_counters),
		cmocka_unit_test(models_map_to_generations_as_in_the_kernel),
		cmocka_unit_test(an_mi300a_gets_no_byte_totals),
		cmocka_unit_test(domains_are_numbered_by_their_lowest_cpu),
		cmocka_unit_test(sockets_are_numbered_by_their_lowest_cpu_not_their_package_id),
		cmocka_unit_test(controllers_are_sorted_by_number_and_placed_by_their_cpumask),
		cmocka_unit_test(a_cpu_finds_its_fabric_among_several),
		cmocka_unit_test(an_offline_cpu_cannot_be_named),
		cmocka_unit_test(each_reason_for_no_pmu_has_its_own_remedy),
		cmocka_unit_test(a_refused_trial_names_the_level_and_what_works_at_it),
		cmocka_unit_test(a_missing_empty_or_malformed_file_gives_a_cause),
		cmocka_unit_test(fields_that_overlap_are_refused),
		cmocka_unit_test(type_and_field_positions_come_from_sysfs),
		cmocka_unit_test(a_bad_file_disables_only_the_events_that_need_it),
		cmocka_unit_test(channels_are_counted_only_where_a_controller_is_known_to_be_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
