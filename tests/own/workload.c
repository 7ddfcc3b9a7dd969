// SPDX-License-Identifier: BSD-3-Clause
/* verify --own's real workloads, on this machine's memory. */
#include <sys/mman.h>
#include <unistd.h>

#include "probe/workload.h"
#include "../lib/check.h"

#define MIB (1u << 20)

/* No page is resident until it is read. */
static struct workspace untouched(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_ptr_not_equal(memory, MAP_FAILED);
	madvise(memory, size, MADV_NOHUGEPAGE);
	return (struct workspace){ .traffic = { .memory = memory, .size = size },
				   .l2_size = MIB / 2 };
}

/* Returns the bytes in the pages that were read. */
static size_t finish(struct workspace *space)
{
	size_t page = (size_t)getpagesize(), pages = space->traffic.size / page, bytes = 0;
	unsigned char *resident = test_malloc(pages);

	assert_int_equal(mincore(space->traffic.memory, space->traffic.size, resident), 0);
	for (size_t i = 0; i < pages; i++)
		bytes += resident[i] & 1 ? page : 0;
	test_free(resident);
	traffic_close(&space->traffic);
	return bytes;
}

TEST(each_workload_reads_the_memory_that_it_should)
{
	static const struct {
		uint64_t lines, mebibytes;
	} expected[WORKLOADS] = {
		[WORKLOAD_STREAM] = { .lines = 98304, .mebibytes = 6 },
		[WORKLOAD_CHASE] = { .lines = 65536, .mebibytes = 4 },
		[WORKLOAD_PREFETCH] = { .lines = 65536, .mebibytes = 4 },
		[WORKLOAD_IN_L3] = { .lines = 2097152, .mebibytes = 2 },
		[WORKLOAD_IN_L2] = { .lines = 65536, .mebibytes = 0 },
	};

	for (enum workload workload = 0; workload < WORKLOADS; workload++) {
		struct workspace space = untouched((size_t)6 * MIB);

		assert_int_equal(workload_run(&space, workload), expected[workload].lines);
		assert_int_equal(finish(&space), expected[workload].mebibytes * MIB);
	}
}

TEST(the_scattered_walk_visits_each_line_once_with_no_stride)
{
	for (uint64_t lines = 1 << 14; lines <= 1 << 20; lines *= 8) {
		bool *seen = test_calloc(lines, sizeof(*seen));
		uint64_t line = 0, stride = 0, repeats = 0;

		for (uint64_t i = 0; i < lines; i++) {
			uint64_t next = workload_next_line(line, lines);

			assert_false(seen[next]);
			seen[next] = true;
			repeats += next - line == stride;
			stride = next - line;
			line = next;
		}
		assert_in_range(repeats, 0, lines / 1000);
		test_free(seen);
	}
}

TEST(a_scattered_run_goes_on_where_the_last_stopped)
{
	struct workspace space = untouched((size_t)256 * MIB);
	uint64_t loads = workload_run(&space, WORKLOAD_CHASE), line = 0;

	loads += workload_run(&space, WORKLOAD_PREFETCH);
	for (uint64_t i = 0; i < loads; i++)
		line = workload_next_line(line, space.traffic.size / WORKLOAD_LINE);
	assert_int_not_equal(line, 0);
	assert_int_equal(space.line, line);
	traffic_close(&space.traffic);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_workload_reads_the_memory_that_it_should),
		cmocka_unit_test(the_scattered_walk_visits_each_line_once_with_no_stride),
		cmocka_unit_test(a_scattered_run_goes_on_where_the_last_stopped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
