// SPDX-License-Identifier: BSD-3-Clause
/* verify's real traffic, on this machine's memory. */
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "probe/traffic.h"
#include "../lib/check.h"

#define SIZE (4u << 20)

static struct zen_topology topology;
static struct zen_error err;
static int last_cpu;

static int read_topology(void **state)
{
	struct zen_sysfs fs = { 0 };
	struct zen_bitmap allowed = { 0 };

	(void)state;
	sched_getaffinity(0, sizeof(allowed), (cpu_set_t *)&allowed);
	zen_bitmap_for_each(cpu, &allowed)
		last_cpu = cpu;
	return (int)zen_topology_read(&topology, &fs, &err);
}

static struct traffic opened(void)
{
	struct traffic traffic;

	if (traffic_open(&traffic, &topology, last_cpu, SIZE, &err))
		stop_test("%s", err.text);
	return traffic;
}

static size_t resident_bytes(const struct traffic *traffic)
{
	size_t page = (size_t)getpagesize(), bytes = 0;
	unsigned char resident[SIZE / 4096];

	assert_int_equal(mincore(traffic->memory, SIZE, resident), 0);
	for (size_t i = 0; i < SIZE / page; i++)
		bytes += resident[i] & 1 ? page : 0;
	return bytes;
}

TEST(opening_binds_the_thread_and_takes_the_page_faults)
{
	struct traffic traffic = opened();
	cpu_set_t bound;

	assert_int_equal(sched_getaffinity(0, sizeof(bound), &bound), 0);
	assert_int_equal(CPU_COUNT(&bound), 1);
	assert_int_equal(sched_getcpu(), last_cpu);
	assert_int_equal(resident_bytes(&traffic), SIZE);
	traffic_close(&traffic);
}

TEST(a_write_pass_writes_every_word)
{
	struct traffic traffic = opened();

	memset(traffic.memory, 0xff, SIZE);
	traffic_pass(&traffic, TRAFFIC_WRITE);
	for (size_t i = 0; i < SIZE / sizeof(*traffic.memory); i++)
		assert_int_not_equal(traffic.memory[i], UINT64_MAX);
	traffic_close(&traffic);
}

TEST(a_read_pass_reaches_every_page)
{
	struct traffic traffic = opened();

	madvise(traffic.memory, SIZE, MADV_NOHUGEPAGE);
	assert_int_equal(madvise(traffic.memory, SIZE, MADV_DONTNEED), 0);
	assert_int_equal(resident_bytes(&traffic), 0);
	traffic_pass(&traffic, TRAFFIC_READ);
	assert_int_equal(resident_bytes(&traffic), SIZE);
	traffic_close(&traffic);
}

TEST(a_cpu_that_does_not_exist_is_refused)
{
	struct traffic traffic;

	assert_int_equal(traffic_open(&traffic, &topology, ZEN_BITMAP_BITS - 1, SIZE, &err),
			 ZEN_ESYSTEM);
	assert_contains(err.text, "cannot run on CPU 8191");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(opening_binds_the_thread_and_takes_the_page_faults),
		cmocka_unit_test(a_write_pass_writes_every_word),
		cmocka_unit_test(a_read_pass_reaches_every_page),
		cmocka_unit_test(a_cpu_that_does_not_exist_is_refused),
	};

	return cmocka_run_group_tests(tests, read_topology, NULL);
}
