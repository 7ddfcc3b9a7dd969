// SPDX-License-Identifier: BSD-3-Clause
/* The scopes that follow the caller. The machine has 8 L3 domains of 4 cores, 4 to a socket. */
#include "base/text.h"
#include "common.h"
#include "events/describe.h"

#define CGROUP "sys/fs/cgroup"
#define V2_MOUNT "35 24 0:30 / /" CGROUP " rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate\n"

#define NODES "sys/devices/system/node/"

static const char *policy = ""; /* the NUMA nodes of the caller's memory policy */

/* The CPUs on which a start would open @name, or why it would fail. */
static const char *cpus_of(const char *name)
{
	static char list[256];
	struct zen_bitmap domains;
	struct zen_caller caller;
	size_t count;

	assert_int_equal(parse(component_of(name), name), ZEN_OK);
	if (zen_caller_read(&caller, &request, machine, -1, &err))
		return err.text;
	assert_true(zen_bitmap_parse(&caller.policy, policy));
	if (zen_resolve_domains(&domains, &request, machine, &caller, &err))
		return err.text;
	count = zen_resolve_counters(terms, &request, machine, &domains);
	*list = '\0';
	for (size_t i = 0; i < count; i++)
		zen_append(list, sizeof(list), "%s%d", i ? " " : "", terms[i].instance->cpu);
	return list;
}

static void join(const char *cgroups, const char *mounts)
{
	fixture_unpack("genoa-4-channels");
	fixture_write("proc/self/cgroup", cgroups);
	fixture_write("proc/self/mountinfo", mounts);
	use_machine(NULL);
}

TEST(local_follows_the_thread_and_job_the_cpuset)
{
	join("0::/slurm/job_7/step_0\n", V2_MOUNT);
	fixture_write(CGROUP "/cpuset.cpus.effective", "0-63\n");
	fixture_write(CGROUP "/slurm/job_7/step_0/cpuset.cpus.effective", "12-19,44-51\n");
	fake_affinity("13");
	assert_string_equal(cpus_of("L3_MISSES:ccx=local"), "12");
	assert_string_equal(cpus_of("L3_MISSES:socket=local"), "0 4 8 12");
	assert_string_equal(cpus_of("L3_MISSES:ccx=job"), "12 16");
	assert_string_equal(cpus_of("DRAM_BYTES:socket=job:channel=0"), "0 16");
	fake_affinity(NULL);
}

TEST(a_cgroup_without_the_controller_has_the_cpuset_above_it)
{
	join("0::/job/task\n", V2_MOUNT);
	fixture_write(CGROUP "/cpuset.cpus.effective", "0-63\n");
	fixture_write(CGROUP "/job/cpuset.cpus.effective", "20-27\n");
	fixture_write(CGROUP "/job/task/cgroup.procs", "");
	assert_string_equal(cpus_of("L3_MISSES:ccx=job"), "20 24");
}

TEST(a_version_1_cpuset_is_found_beside_version_2)
{
	join("5:memory:/other\n3:cpuset:/slurm/job_7\n0::/user.slice\n",
	     V2_MOUNT "36 24 0:31 / /mem rw - cgroup cgroup rw,memory\n"
		      "37 24 0:32 / /sets rw - cgroup cgroup rw,cpuset\n");
	fixture_write("sets/slurm/job_7/cpuset.effective_cpus", "4-7\n");
	assert_string_equal(cpus_of("L3_MISSES:ccx=job"), "4");
}

TEST(a_container_may_mount_only_its_own_cgroup)
{
	join("3:cpuset:/docker/ab\n", "37 24 0:32 /docker/ab /sets ro - cgroup cgroup rw,cpuset\n");
	fixture_write("sets/cpuset.effective_cpus", "28-31\n");
	assert_string_equal(cpus_of("L3_MISSES:ccx=job"), "28");
}

TEST(with_no_cpuset_the_job_is_the_node)
{
	join("0::/user.slice\n", V2_MOUNT);
	fixture_write(CGROUP "/user.slice/cgroup.procs", "");
	assert_string_equal(cpus_of("L3_MISSES:ccx=job"), "0 4 8 12 16 20 24 28");
	fixture_remove("proc/self");
	assert_string_equal(cpus_of("L3_MISSES:ccx=job"), "0 4 8 12 16 20 24 28");
}

TEST(a_cgroup_that_cannot_be_seen_is_not_taken_for_the_node)
{
	join("0::/slurm/job_7\n", "24 1 8:1 / / rw - ext4 /dev/sda1 rw\n");
	assert_contains(cpus_of("L3_MISSES:ccx=job"), "no mount shows its cgroup");
	join("0::/../job_7\n", V2_MOUNT);
	fixture_write(CGROUP "/cpuset.cpus.effective", "0-63\n");
	assert_contains(cpus_of("L3_MISSES:ccx=job"), "no mount shows its cgroup");
}

TEST(in_nps0_a_threads_dram_traffic_is_on_both_sockets)
{
	fixture_unpack("genoa-4-channels");
	fixture_remove(NODES "node1");
	fixture_write(NODES "node0/cpulist", "0-63\n");
	fixture_write("proc/self/cgroup", "0::/\n");
	fixture_write("proc/self/mountinfo", V2_MOUNT);
	fixture_write(CGROUP "/cpuset.cpus.effective", "12-15\n");
	use_machine(NULL);
	fake_affinity("13");
	assert_string_equal(cpus_of("DRAM_BYTES:socket=local:channel=0"), "0 16");
	assert_string_equal(cpus_of("DRAM_BYTES:socket=job:channel=0"), "0 16");
	assert_string_equal(cpus_of("DRAM_READ_BYTES:via=df:socket=local:channel=0"), "0 16");
	assert_string_equal(cpus_of("DRAM_BYTES:socket=0:channel=0"), "0");
	assert_string_equal(cpus_of("L3_MISSES:socket=local"), "0 4 8 12");
	fake_affinity(NULL);
}

TEST(local_dram_follows_the_threads_memory)
{
	const char *name = "DRAM_BYTES:socket=local:channel=0";

	fixture_unpack("genoa-4-channels");
	fixture_write(NODES "node2/cpulist", "\n");
	use_machine(NULL);
	fake_affinity("17");
	assert_string_equal(cpus_of(name), "16");
	policy = "1";
	assert_string_equal(cpus_of(name), "16");
	policy = "0-1"; /* numactl --interleave */
	assert_string_equal(cpus_of(name), "0 16");
	policy = "2"; /* nothing tells which socket this memory is behind */
	assert_string_equal(cpus_of(name), "0 16");
	policy = "";

	fixture_write("proc/self/status", "Name:\tapp\nMems_allowed_list:\t1\nSeccomp:\t2\n");
	assert_string_equal(cpus_of(name), "16");
	fixture_write("proc/self/status", "Mems_allowed_list:\t0\n"); /* docker --cpuset-mems=0 */
	assert_string_equal(cpus_of(name), "0 16");
	fixture_remove("proc/self/status");

	fixture_write(NODES "has_memory", "0\n"); /* socket 1 has no DIMMs */
	use_machine(NULL);
	assert_string_equal(cpus_of(name), "0 16");

	fixture_remove("sys/devices/system/node"); /* a kernel without NUMA */
	use_machine(NULL);
	assert_string_equal(cpus_of(name), "0 16");
	fake_affinity(NULL);
}

/* Leaves sysfs as Linux does once the CPUs of socket 1, which has 32, are offline. */
static void take_socket_offline(void)
{
	fixture_unpack("genoa-4-channels");
	fixture_write("cpuid/0x80000008", "0x0 0x0 0x701f 0x0\n");
	fixture_write(FIXTURE_CPU "present", "0-63\n");
	fixture_write(FIXTURE_CPU "online", "0-15,32-47\n");
	fixture_write(NODES "node1/cpulist", "\n");
	fixture_write(FIXTURE_PMU "amd_df/cpumask", "0\n");
	fixture_write(FIXTURE_PMU "amd_l3/cpumask", "0,4,8,12\n");
	for (int i = 4; i < 8; i++) {
		char path[128];

		snprintf(path, sizeof(path), FIXTURE_PMU "amd_umc_%d/cpumask", i);
		fixture_write(path, "\n");
	}
}

TEST(with_a_socket_offline_the_rest_is_not_the_node)
{
	static const char *const node_wide[] = { "DRAM_BYTES", "DRAM_BYTES:via=df",
						 "umc_cas_cmd.rd", "LINK_OUT_BYTES",
						 "DRAM_BYTES:socket=1" };

	take_socket_offline();
	use_machine(NULL);
	for (size_t i = 0; i < LENGTH(node_wide); i++)
		assert_refused(ZEN_AMD_DF, node_wide[i], ZEN_EABSENT, "offline, so its memory");
	assert_contains(err.text, ":socket=0");
	assert_string_equal(cpus_of("DRAM_BYTES:socket=0"), "0 0 0 0");
	assert_string_equal(cpus_of("L3_MISSES"), "0 4 8 12");
	fake_affinity("13");
	assert_string_equal(cpus_of("DRAM_BYTES:socket=local:channel=0"), "0");

	fixture_remove(NODES "node1"); /* NPS0 */
	use_machine(NULL);
	assert_contains(cpus_of("DRAM_BYTES:socket=local"), "offline, so its memory");
	fake_affinity(NULL);
}

TEST(threads_that_are_offline_are_not_taken_for_a_socket)
{
	/* The second may be a count past 8 bits that was cut short. */
	static const char *const sizes[] = { "0x0 0x0 0x701f 0x0", "0x0 0x0 0x900f 0x0" };

	for (size_t i = 0; i < LENGTH(sizes); i++) {
		fixture_unpack("genoa-4-channels");
		fixture_write("cpuid/0x80000008", sizes[i]);
		fixture_write(FIXTURE_CPU "present", "0-63\n");
		fixture_write(FIXTURE_CPU "online", "0-31\n"); /* nosmt */
		use_machine(NULL);
		assert_string_equal(cpus_of("DRAM_BYTES:channel=0"), "0 16");
	}
}

static const char *described(const char *fixture, const char *name)
{
	static char text[2048];

	use_machine(fixture);
	resolve(component_of(name), name);
	*text = '\0';
	zen_describe(text, sizeof(text), &request, machine);
	return text;
}

TEST(the_description_says_what_a_cpu_selects)
{
	assert_contains(
		described("genoa-nps4", "DRAM_BYTES:cpu=130"),
		"all of socket 1, which holds CPU 130: the socket, not the CPU's NUMA node");
	assert_contains(described("naples", "DRAM_BYTES:cpu=40"),
			"the die that holds CPU 40, which is part of socket 1");
	assert_contains(described("genoa", "L3_MISSES:cpu=17"), "L3 domain 2, which holds CPU 17");
}

int scope_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(local_follows_the_thread_and_job_the_cpuset),
		cmocka_unit_test(a_cgroup_without_the_controller_has_the_cpuset_above_it),
		cmocka_unit_test(a_version_1_cpuset_is_found_beside_version_2),
		cmocka_unit_test(a_container_may_mount_only_its_own_cgroup),
		cmocka_unit_test(with_no_cpuset_the_job_is_the_node),
		cmocka_unit_test(a_cgroup_that_cannot_be_seen_is_not_taken_for_the_node),
		cmocka_unit_test(in_nps0_a_threads_dram_traffic_is_on_both_sockets),
		cmocka_unit_test(local_dram_follows_the_threads_memory),
		cmocka_unit_test(with_a_socket_offline_the_rest_is_not_the_node),
		cmocka_unit_test(threads_that_are_offline_are_not_taken_for_a_socket),
		cmocka_unit_test(the_description_says_what_a_cpu_selects),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
