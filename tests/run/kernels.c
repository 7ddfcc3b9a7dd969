// SPDX-License-Identifier: BSD-3-Clause
/* peak's kernels do the work that they are credited with, and it sizes its memory rightly. */
#include <ftw.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/text.h"
#include "probe/allowance.h"
#include "probe/crew.h"
#include "../lib/check.h"

#define MIB (UINT64_C(1) << 20)

static _Alignas(64) double chunk[CHUNK_DOUBLES];

/* a = keep * a + constant + from_b * b + from_c * c; or, with no arrays, the sum of the chunk. */
static const struct formula {
	const char *name;
	size_t arrays;
	double keep, constant, from_b, from_c;
} formulas[] = {
	{ .name = "load" },
	{ .name = "load4" },
	{ .name = "update", .arrays = 1, .keep = 1, .constant = KERNEL_SCALE },
	{ .name = "daxpy", .arrays = 2, .keep = 1, .from_b = KERNEL_SCALE },
	{ .name = "store", .arrays = 1, .constant = KERNEL_SCALE },
	{ .name = "copy", .arrays = 2, .from_b = 1 },
	{ .name = "triad", .arrays = 3, .from_b = 1, .from_c = KERNEL_SCALE },
};

/* Every number here is exact in a double. */
static void check_kernel(const struct kernel *kernel, const struct formula *f)
{
	size_t length = f->arrays ? CHUNK_DOUBLES / f->arrays : 0;
	size_t read = CHUNK_DOUBLES - (f->keep ? 0 : length);
	double sum;

	for (size_t i = 0; i < CHUNK_DOUBLES; i++)
		chunk[i] = (double)(i + 1);
	sum = kernel->run(chunk);
	if (!f->arrays)
		assert_int_equal(2 * sum, CHUNK_DOUBLES * (CHUNK_DOUBLES + 1));
	for (size_t i = 0; i < CHUNK_DOUBLES; i++) {
		double a = (double)(i + 1), b = a + (double)length, c = b + (double)length;

		if (i < length)
			a = f->keep * a + f->constant + f->from_b * b + f->from_c * c;
		if (chunk[i] != a)
			fail_msg("%s left %g at %zu, not %g", f->name, chunk[i], i, a);
	}
	assert_int_equal(kernel->bytes, (read + length) * sizeof(double));
}

static void each_kernel_moves_the_bytes_that_it_claims(void **state)
{
	(void)state;
	for (const struct vectors *const *v = all_vectors; *v; v++) {
		for (size_t k = 0; (*v)->usable() && (*v)->kernel[k].name; k++) {
			assert_in_range(k, 0, ZEN_COUNT(formulas) - 1);
			assert_string_equal((*v)->kernel[k].name, formulas[k].name);
			check_kernel(&(*v)->kernel[k], &formulas[k]);
		}
	}
}

static void flops_are_counted_by_their_effect(void **state)
{
	(void)state;
	for (const struct vectors *const *v = all_vectors; *v; v++) {
		const struct flops_kernel *flops = (*v)->flops;

		if (!(*v)->usable())
			continue;
		for (size_t k = 0; k < FLOPS_KERNELS; k++) {
			assert_int_equal(flops[k].run(0, 1), 0);
			assert_int_equal(flops[k].run(1000, 1), 1000 * flops[k].run(1, 1));
		}
		assert_in_range(flops[0].run(1, 1), 2 * 2 * 14, 2 * 8 * 24);
		assert_int_equal(4 * flops[1].run(1, 1), 5 * flops[0].run(1, 1));
		assert_int_equal(2 * flops[2].run(1, 1), 3 * flops[0].run(1, 1));
	}
}

static _Thread_local double *last_chunk;
static struct zen_bitmap cpus_seen;
static unsigned calls, repeats;

static double spy(double *given)
{
	int cpu = sched_getcpu();

	__atomic_fetch_or(&cpus_seen.word[cpu / 64], UINT64_C(1) << cpu % 64, __ATOMIC_RELAXED);
	__atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED);
	__atomic_fetch_add(&repeats, given == last_chunk, __ATOMIC_RELAXED);
	last_chunk = given;
	sleep_for(NS_PER_MS);
	return 0;
}

static void the_crew_works_on_every_cpu_and_counts_each_chunk_once(void **state)
{
	const struct kernel kernel = { .bytes = 1000, .run = spy };
	struct zen_bitmap allowed;
	struct zen_error err;
	struct crew *crew;
	struct pace pace;
	uint64_t began;
	double bytes;

	(void)state;
	assert_int_equal(sched_getaffinity(0, sizeof(allowed), (cpu_set_t *)&allowed), 0);
	assert_int_equal(crew_open(&crew, &allowed, 2, &err), ZEN_OK);
	began = zen_now();
	pace = crew_move(crew, &kernel, 50 * NS_PER_MS);
	bytes = 1000.0 * calls;

	/* The run lies within our own clock readings, and lasts at least as long as its sleeps. */
	assert_true(pace.per_s >= bytes * NS_PER_S / (double)(zen_now() - began));
	assert_true(pace.per_s <= 1.01e6 * CPU_COUNT_S(sizeof(allowed), (cpu_set_t *)&allowed));
	assert_true(pace.cpu_share < 0.9);
	assert_memory_equal(&cpus_seen, &allowed, sizeof(allowed));
	assert_int_equal(repeats, 0);
	crew_close(crew);
}

/* One flop for each nanosecond of CPU time, and then as long off the CPU. */
static double half_time(unsigned long rounds, double one)
{
	uint64_t began = thread_cpu_ns();

	(void)rounds, (void)one;
	sleep_for(NS_PER_MS);
	while (thread_cpu_ns() - began < NS_PER_MS)
		continue;
	return (double)(thread_cpu_ns() - began);
}

static void time_off_the_cpu_does_not_lower_the_roof(void **state)
{
	struct zen_bitmap one = { 0 };
	struct zen_error err;
	struct crew *crew;
	struct pace pace;

	(void)state;
	zen_bitmap_set(&one, sched_getcpu());
	assert_int_equal(crew_open(&crew, &one, 1, &err), ZEN_OK);
	pace = crew_compute(crew, &(struct flops_kernel){ .run = half_time }, 50 * NS_PER_MS);
	assert_in_range(pace.per_s, 0.9e9, 1e9);
	crew_close(crew);
}

static void put(const char *root, const char *name, const char *text)
{
	char path[512];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", root, name);
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	file = fopen(path, "w");
	assert_non_null(file);
	fprintf(file, "%s\n", text);
	assert_int_equal(fclose(file), 0);
}

static int make_root(void **state)
{
	return asprintf((char **)state, "%s/peak-XXXXXX", getenv("TMPDIR") ?: "/tmp") < 0 ||
	       !mkdtemp(*state);
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *where)
{
	(void)st, (void)type, (void)where;
	return remove(path);
}

static int remove_root(void **state)
{
	int status = nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);

	free(*state);
	return status;
}

static struct allowance allowance_of(char *root, const char *cpus)
{
	const struct zen_sysfs fs = { .root = root };
	struct allowance allowance;
	struct zen_bitmap allowed;

	assert_true(zen_bitmap_parse(&allowed, cpus));
	allowance_read(&allowance, &fs, &allowed);
	return allowance;
}

static void shared_cores_and_caches_count_once(void **state)
{
	/* Four cores of two threads; each pair of cores has an L3. */
	static const char *const core[] = { "0,4", "1,5", "2,6", "3,7" };
	static const char *const l3[] = { "0-1,4-5", "2-3,6-7" };
	struct allowance allowance;

	for (int cpu = 0; cpu < 8; cpu++) {
		char dir[256];

		snprintf(dir, sizeof(dir), "%s/" ZEN_CPU_DIR "/cpu%d", (char *)*state, cpu);
		put(dir, "topology/thread_siblings_list", core[cpu % 4]);
		put(dir, "cache/index0/shared_cpu_list", core[cpu % 4]);
		put(dir, "cache/index0/size", "1024K");
		put(dir, "cache/index1/shared_cpu_list", l3[cpu % 4 / 2]);
		put(dir, "cache/index1/size", "32768K");
	}
	allowance = allowance_of(*state, "0-7");
	assert_int_equal(allowance.cpus, 8);
	assert_int_equal(allowance.cores, 4);
	assert_int_equal(allowance.cache, (4 + 64) * MIB);

	allowance = allowance_of(*state, "1,4-5");
	assert_int_equal(allowance.cpus, 3);
	assert_int_equal(allowance.cores, 2);
	assert_int_equal(allowance.cache, (2 + 32) * MIB);
}

static void memory_is_the_least_that_any_cgroup_allows(void **state)
{
	put(*state, "proc/meminfo",
	    "MemTotal: 8388608 kB\nMemFree: 1 kB\nMemAvailable: 4194304 kB");
	assert_int_equal(allowance_of(*state, "0").memory, 4096 * MIB);

	put(*state, "proc/self/mountinfo",
	    "35 24 0:30 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"
	    "36 24 0:31 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory");
	put(*state, "proc/self/cgroup", "0::/job/step/task");
	put(*state, "sys/fs/cgroup/job/step/task/memory.max", "max");
	put(*state, "sys/fs/cgroup/job/memory.max", "1073741824");
	assert_int_equal(allowance_of(*state, "0").memory, 1024 * MIB);

	put(*state, "proc/self/cgroup", "5:cpuset:/other\n4:memory:/job/step\n0::/");
	put(*state, "sys/fs/cgroup/memory/job/step/memory.limit_in_bytes", "9223372036854771712");
	put(*state, "sys/fs/cgroup/memory/job/memory.limit_in_bytes", "536870912");
	assert_int_equal(allowance_of(*state, "0").memory, 512 * MIB);

	/* A container that mounts only its own part of the hierarchy. */
	put(*state, "proc/self/mountinfo",
	    "36 24 0:31 /job/step /mem ro - cgroup cgroup rw,memory");
	put(*state, "mem/memory.limit_in_bytes", "268435456");
	assert_int_equal(allowance_of(*state, "0").memory, 256 * MIB);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_kernel_moves_the_bytes_that_it_claims),
		cmocka_unit_test(flops_are_counted_by_their_effect),
		cmocka_unit_test(the_crew_works_on_every_cpu_and_counts_each_chunk_once),
		cmocka_unit_test(time_off_the_cpu_does_not_lower_the_roof),
		cmocka_unit_test_setup_teardown(shared_cores_and_caches_count_once, make_root,
						remove_root),
		cmocka_unit_test_setup_teardown(memory_is_the_least_that_any_cgroup_allows,
						make_root, remove_root),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
