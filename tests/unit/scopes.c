// SPDX-License-Identifier: BSD-3-Clause
/* The scopes that follow the caller. The machine has 8 L3 domains of 4 cores, 4 to a socket. */
#include "base/text.h"
#include "common.h"

#define CGROUP "sys/fs/cgroup"
#define V2_MOUNT "35 24 0:30 / /" CGROUP " rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate\n"

/* The CPUs on which a start would open @name, or why it would fail. */
static const char *cpus_of(const char *name)
{
	static char list[256];
	struct zen_bitmap domains;
	struct zen_caller caller;
	size_t count;

	assert_int_equal(parse(component_of(name), name), ZEN_OK);
	if (zen_caller_read(&caller, &request, machine, -1, &err) ||
	    zen_resolve_domains(&domains, &request, machine, &caller, &err))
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

int scope_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(local_follows_the_thread_and_job_the_cpuset),
		cmocka_unit_test(a_cgroup_without_the_controller_has_the_cpuset_above_it),
		cmocka_unit_test(a_version_1_cpuset_is_found_beside_version_2),
		cmocka_unit_test(a_container_may_mount_only_its_own_cgroup),
		cmocka_unit_test(with_no_cpuset_the_job_is_the_node),
		cmocka_unit_test(a_cgroup_that_cannot_be_seen_is_not_taken_for_the_node),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
