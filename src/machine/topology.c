// SPDX-License-Identifier: BSD-3-Clause
#include "machine/topology.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "machine/processor.h"

struct reader {
	struct zen_topology *topology;
	const struct zen_sysfs *fs;
	struct zen_bitmap online;
	uint32_t *package; /* each socket's physical_package_id */
};

static enum zen_status read_socket(struct reader *r, int cpu, int *socket, struct zen_error *err)
{
	struct zen_topology *t = r->topology;
	uint32_t package;
	enum zen_status status = zen_sysfs_number(
		r->fs, &package, err, ZEN_CPU_DIR "/cpu%d/topology/physical_package_id", cpu);

	if (status)
		return status;
	for (*socket = 0; *socket < t->sockets; ++*socket)
		if (r->package[*socket] == package)
			return ZEN_OK;
	r->package[t->sockets++] = package;
	return ZEN_OK;
}

/* The cache's id file is no use: it is sparse, and old kernels lack it. */
static enum zen_status read_l3(struct reader *r, int cpu, struct zen_bitmap *sharers,
			       struct zen_error *err)
{
	enum zen_status status;
	struct zen_bitmap caches;
	int index = -1;
	uint32_t level = 0;

	status = zen_sysfs_numbered(r->fs, "index", &caches, err, ZEN_CPU_DIR "/cpu%d/cache", cpu);
	while (!status && level != 3) {
		index = zen_bitmap_next(&caches, index);
		if (index < 0)
			return zen_fail(err, ZEN_EMACHINE,
					"/" ZEN_CPU_DIR "/cpu%d/cache has no level 3 cache", cpu);
		status = zen_sysfs_number(r->fs, &level, err,
					  ZEN_CPU_DIR "/cpu%d/cache/index%d/level", cpu, index);
	}
	if (!status)
		status = zen_sysfs_bitmap(r->fs, sharers, err,
					  ZEN_CPU_DIR "/cpu%d/cache/index%d/shared_cpu_list", cpu,
					  index);
	if (status)
		return status;

	zen_bitmap_for_each(other, sharers)
		if (zen_topology_place(r->topology, other))
			return zen_fail(err, ZEN_EMACHINE,
					"the shared_cpu_list files put CPU %d in two L3 caches",
					other);
	if (!zen_bitmap_test(sharers, cpu))
		return zen_fail(err, ZEN_EMACHINE, "CPU %d is not in its own L3's shared_cpu_list",
				cpu);
	return ZEN_OK;
}

/* Places @cpu and all that share its L3, so that a large machine costs a few files a domain. */
static enum zen_status place_domain(struct reader *r, int cpu, struct zen_error *err)
{
	struct zen_topology *t = r->topology;
	struct zen_place place = { .ccx = -1, .node = -1 };
	enum zen_status status = read_socket(r, cpu, &place.socket, err);
	struct zen_bitmap sharers;
	struct zen_error cause;

	if (status)
		return status;
	if (read_l3(r, cpu, &sharers, &cause)) {
		if (!t->l3_fault.status)
			t->l3_fault = cause;
		t->place[cpu] = place;
		return ZEN_OK;
	}
	place.ccx = t->ccxs++;
	zen_bitmap_for_each(other, &sharers)
		if (zen_bitmap_test(&r->online, other))
			t->place[other] = place;
	return ZEN_OK;
}

/*
 * No event needs these files, so one that cannot be read only leaves its CPUs' node unknown. That
 * node is taken to have CPUs, which errs towards calling a figure unconfirmed.
 */
static void read_nodes(struct reader *r)
{
	struct zen_bitmap nodes, cpus;
	struct zen_error ignored;

	if (zen_sysfs_bitmap(r->fs, &r->topology->with_memory, &ignored,
			     ZEN_NODE_DIR "/has_memory"))
		memset(&r->topology->with_memory, 0xff, sizeof(r->topology->with_memory));
	zen_sysfs_numbered(r->fs, "node", &nodes, &ignored, ZEN_NODE_DIR);
	zen_bitmap_for_each(node, &nodes) {
		if (zen_sysfs_bitmap(r->fs, &cpus, &ignored, ZEN_NODE_DIR "/node%d/cpulist",
				     node)) {
			r->topology->nodes++;
			continue;
		}
		if (zen_bitmap_next(&cpus, -1) >= 0)
			r->topology->nodes++;
		else
			r->topology->has_cpuless_node = true;
		zen_bitmap_for_each(cpu, &cpus)
			if (zen_bitmap_test(&r->online, cpu))
				r->topology->place[cpu].node = node;
	}
}

/*
 * CPUID Fn8000_0008 ECX gives a socket's hardware threads, less one, in its low bits, and the log
 * of an upper bound in bits 12 to 15. Older manuals give the first field 8 bits, so where it may
 * have overflowed those we take the bound. 0 if CPUID does not say.
 */
static int threads_in_socket(const struct zen_sysfs *fs)
{
	struct zen_cpuid regs;
	int threads, bound;

	if (!zen_cpuid(fs, ZEN_CPUID_SIZES, &regs) || !regs.ecx)
		return 0;
	threads = (int)(regs.ecx & 0xfff) + 1;
	bound = 1 << (regs.ecx >> 12 & 0xf);
	return threads <= 256 && bound > 256 ? bound : threads;
}

/* An offline CPU has no topology directory, so we ask how many sockets the present CPUs fill. */
static int count_offline_sockets(const struct reader *r)
{
	const struct zen_topology *t = r->topology;
	int nr_present = 0, nr_online = 0, threads;
	struct zen_bitmap present;
	struct zen_error ignored;

	if (zen_sysfs_bitmap(r->fs, &present, &ignored, ZEN_CPU_DIR "/present"))
		return 0;
	zen_bitmap_for_each(cpu, &present) {
		nr_present++;
		nr_online += zen_bitmap_test(&r->online, cpu);
	}
	threads = nr_present > nr_online ? threads_in_socket(r->fs) : 0;

	/* QEMU 7.2 leaves dies out of its count. */
	for (int socket = 0; threads && socket < t->sockets; socket++) {
		int seen = 0;

		for (int cpu = 0; cpu < t->cpus; cpu++)
			seen += t->place[cpu].socket == socket;
		threads = MAX(threads, seen);
	}
	return threads ? MAX(nr_present / threads - t->sockets, 0) : 0;
}

static enum zen_status place_cpus(struct reader *r, struct zen_error *err)
{
	struct zen_topology *t = r->topology;

	for (int cpu = 0; cpu < t->cpus; cpu++)
		t->place[cpu] = (struct zen_place){ .socket = -1, .ccx = -1, .node = -1 };
	zen_bitmap_for_each(cpu, &r->online) {
		enum zen_status status =
			zen_topology_place(t, cpu) ? ZEN_OK : place_domain(r, cpu, err);

		if (status)
			return status;
	}
	read_nodes(r);
	t->offline_sockets = count_offline_sockets(r);
	return ZEN_OK;
}

enum zen_status zen_topology_read(struct zen_topology *topology, const struct zen_sysfs *fs,
				  struct zen_error *err)
{
	struct reader r = { .topology = topology, .fs = fs };
	enum zen_status status = zen_sysfs_bitmap(fs, &r.online, err, ZEN_CPU_DIR "/online");

	*topology = (struct zen_topology){ 0 };
	if (status)
		return status;
	zen_bitmap_for_each(cpu, &r.online)
		topology->cpus = cpu + 1;
	if (!topology->cpus)
		return zen_fail(err, ZEN_EMACHINE, "/" ZEN_CPU_DIR "/online lists no CPU");

	topology->place = calloc((size_t)topology->cpus, sizeof(*topology->place));
	r.package = calloc((size_t)topology->cpus, sizeof(*r.package));
	status = topology->place && r.package ? place_cpus(&r, err) : zen_fail_nomem(err);
	free(r.package);
	if (status)
		zen_topology_free(topology);
	return status;
}

void zen_topology_free(struct zen_topology *topology)
{
	free(topology->place);
	*topology = (struct zen_topology){ 0 };
}

bool zen_topology_splits_sockets(const struct zen_topology *topology)
{
	return topology->nodes > topology->sockets;
}

static bool socket_has_memory(const struct zen_topology *t, int socket,
			      const struct zen_bitmap *allowed)
{
	for (const struct zen_place *place = t->place; place < t->place + t->cpus; place++)
		if (place->socket == socket && zen_bitmap_test(&t->with_memory, place->node) &&
		    zen_bitmap_test(allowed, place->node))
			return true;
	return false;
}

bool zen_topology_add_memory_sockets(const struct zen_topology *t, int node,
				     const struct zen_bitmap *allowed, struct zen_bitmap *sockets)
{
	int socket = -1;

	for (const struct zen_place *place = t->place; place < t->place + t->cpus; place++) {
		if (place->node != node)
			continue;
		socket = place->socket;
		zen_bitmap_set(sockets, socket);
	}

	/* If an offline socket has left no NUMA node without CPUs, it shares one with ours. */
	if (socket < 0 || (t->offline_sockets && !t->has_cpuless_node))
		return false;
	return socket_has_memory(t, socket, allowed);
}

const struct zen_place *zen_topology_place(const struct zen_topology *topology, int cpu)
{
	if (cpu < 0 || cpu >= topology->cpus || topology->place[cpu].socket < 0)
		return NULL;
	return &topology->place[cpu];
}
