// SPDX-License-Identifier: BSD-3-Clause
#include "probe/traffic.h"

#include <errno.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#define LINE_WORDS 8
#define SAMPLES 256
#define MOST_STRAYS 5 /* of those: 2% */

/* A NUMA node with no memory, as with empty channels, uses that of another in its socket. */
static struct zen_bitmap home_nodes(const struct zen_topology *topology, int cpu)
{
	const struct zen_place *place = &topology->place[cpu];
	struct zen_bitmap home = { 0 }, with_memory;
	struct zen_error ignored;
	bool empty = zen_sysfs_bitmap(&(struct zen_sysfs){ 0 }, &with_memory, &ignored,
				      ZEN_NODE_DIR "/has_memory") ||
		     !zen_bitmap_test(&with_memory, place->node);

	for (const struct zen_place *p = topology->place; p < topology->place + topology->cpus; p++)
		if (p->node >= 0 && (empty ? p->socket == place->socket : p == place))
			zen_bitmap_set(&home, p->node);
	return home;
}

/* Containers often forbid the NUMA system calls. Then we have only the first touch to rely on. */
static int count_strays(const struct traffic *traffic, const struct zen_topology *topology)
{
	struct zen_bitmap home = home_nodes(topology, traffic->cpu);
	int strays = 0;

	for (size_t i = 0; topology->nodes && i < SAMPLES; i++) {
		int node = -1;

		if (syscall(SYS_get_mempolicy, &node, NULL, 0L,
			    (char *)traffic->memory + i * (traffic->size / SAMPLES),
			    (long)(MPOL_F_NODE | MPOL_F_ADDR)) == 0)
			strays += !zen_bitmap_test(&home, node);
	}
	return strays;
}

enum zen_status traffic_open(struct traffic *traffic, const struct zen_topology *topology, int cpu,
			     size_t size, struct zen_error *err)
{
	struct zen_bitmap only = { 0 };
	int strays;

	zen_bitmap_set(&only, cpu);
	if (sched_setaffinity(0, sizeof(only), (cpu_set_t *)&only))
		return zen_fail(err, ZEN_ESYSTEM, "cannot run on CPU %d: %s", cpu, strerror(errno));
	*traffic = (struct traffic){ .size = size, .cpu = cpu };
	traffic->memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (traffic->memory == MAP_FAILED)
		return zen_fail(err, ZEN_ENOMEM, "cannot map %zu bytes (%s); give a smaller --size",
				size, strerror(errno));

	/* Local, even under numactl --interleave; and in huge pages, for fewer page-table reads. */
	syscall(SYS_mbind, traffic->memory, size, (long)MPOL_LOCAL, NULL, 0L, 0L);
	madvise(traffic->memory, size, MADV_HUGEPAGE);
	traffic_pass(traffic, TRAFFIC_WRITE);

	strays = count_strays(traffic, topology);
	if (strays <= MOST_STRAYS)
		return ZEN_OK;
	traffic_close(traffic);
	return zen_fail(err, ZEN_ENOMEM,
			"%d%% of the memory given to CPU %d is not its NUMA node's; free some "
			"there, or give a smaller --size",
			100 * strays / SAMPLES, cpu);
}

void traffic_close(struct traffic *traffic)
{
	munmap(traffic->memory, traffic->size);
}

/* An ordinary store would first read its line from DRAM. No other processor has these PMUs. */
static void write_words(uint64_t *word, size_t count)
{
#ifdef __x86_64__
	for (size_t i = 0; i < count; i += 2)
		_mm_stream_si128((__m128i *)&word[i],
				 _mm_set_epi64x((long long)i + 1, (long long)i));
	_mm_sfence();
#else
	for (size_t i = 0; i < count; i++)
		word[i] = i;
#endif
}

void traffic_pass(const struct traffic *traffic, enum direction direction)
{
	const volatile uint64_t *word = traffic->memory;
	size_t count = traffic->size / sizeof(*word);

	if (direction == TRAFFIC_WRITE)
		write_words(traffic->memory, count);
	else
		for (size_t i = 0; i < count; i += LINE_WORDS)
			(void)word[i];
}
