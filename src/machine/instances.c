// SPDX-License-Identifier: BSD-3-Clause
#include "machine/instances.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* How many domains of a kind one socket must have, and can have. */
struct bounds {
	int least, most;
};

struct finder {
	const struct zen_sysfs *fs;
	const struct zen_topology *topology;
	unsigned generation;
	struct zen_pmu *pmu;
	enum zen_kind kind;
	int nodes_per_socket; /* AMD nodes, one to a fabric, by CPUID; 0 if it does not say */
};

/* Missing from cpu/online is no proof: lxcfs cuts that list down to a container's cpuset. */
static bool is_offline(const struct zen_sysfs *fs, int cpu)
{
	struct zen_error ignored;
	uint32_t online;

	return !zen_sysfs_number(fs, &online, &ignored, ZEN_CPU_DIR "/cpu%d/online", cpu) &&
	       !online;
}

/* Adds an instance for each online CPU in the cpumask of PMU @name. A memory controller has one. */
static enum zen_status add_instances(struct finder *f, const char *name, int number,
				     struct zen_error *err)
{
	struct zen_pmu *pmu = f->pmu;
	size_t before = pmu->nr_instances;
	struct zen_bitmap mask;
	struct zen_instance instance;
	enum zen_status status = zen_instance_read(&instance, &mask, f->fs, f->kind, name, err);

	if (status)
		return status;
	zen_bitmap_for_each(cpu, &mask) {
		const struct zen_place *place = zen_topology_place(f->topology, cpu);
		struct zen_instance *grown;

		if (!place && is_offline(f->fs, cpu))
			continue;
		if (!place)
			return zen_fail(err, ZEN_EMACHINE,
					"%s's cpumask names CPU %d, which the list of online CPUs "
					"leaves out, so a sum would be too low; in a container, "
					"bind the host's /" ZEN_CPU_DIR,
					name, cpu);
		if (f->kind == ZEN_UMC && pmu->nr_instances > before) {
			pmu->repeats++;
			continue;
		}
		grown = realloc(pmu->instances, (pmu->nr_instances + 1) * sizeof(*grown));
		if (!grown)
			return zen_fail_nomem(err);
		pmu->instances = grown;
		instance.cpu = cpu;
		instance.socket = place->socket;

		/*
		 * For now the domain is the CPU's L3 and the channel is the PMU's number, so that
		 * sorting brings repeats together. keep_socket() gives both their final values.
		 */
		instance.domain = place->ccx;
		instance.channel = number;
		pmu->instances[pmu->nr_instances++] = instance;
	}

	/* The controllers of a socket that has gone offline stay in sysfs. */
	if (pmu->nr_instances == before && !(before && f->topology->offline_sockets))
		return zen_fail(err, ZEN_EMACHINE,
				"/" ZEN_PMU_DIR "/%s/cpumask lists no online CPU", name);
	return ZEN_OK;
}

/* The driver numbers the active controllers from 0, socket after socket, leaving no gaps. */
static enum zen_status add_controllers(struct finder *f, struct zen_error *err)
{
	struct zen_bitmap numbers;
	enum zen_status status = zen_sysfs_numbered(f->fs, "amd_umc_", &numbers, err, ZEN_PMU_DIR);

	for (int n = 0; !status && zen_bitmap_next(&numbers, n - 1) >= 0; n++) {
		char name[24];

		snprintf(name, sizeof(name), "amd_umc_%d", n);
		status = add_instances(f, name, n, err);
	}
	return status;
}

static int ccxs_in(const struct zen_topology *topology, int socket)
{
	int count = 0, last = -1;

	/* Domains are numbered by their lowest CPU, so each is first met in that order. */
	for (int cpu = 0; cpu < topology->cpus; cpu++) {
		if (topology->place[cpu].socket == socket && topology->place[cpu].ccx > last) {
			last = topology->place[cpu].ccx;
			count++;
		}
	}
	return count;
}

/*
 * A socket has one fabric, but for Zen 1, which has one for each die of two L3 domains, and Zen 6,
 * which has one for each of up to two I/O dies. topology/die_id tells neither: from Linux 6.10 it
 * names a core die.
 */
static struct bounds bounds_of(const struct finder *f, int socket)
{
	int ccxs = ccxs_in(f->topology, socket), nodes = f->nodes_per_socket;

	if (f->kind == ZEN_L3)
		return (struct bounds){ .least = ccxs, .most = ccxs };
	switch (f->generation) {
	case ZEN_1:
		if (nodes < (ccxs + 1) / 2)
			return (struct bounds){ .least = (ccxs + 1) / 2, .most = 4 };
		return (struct bounds){ .least = nodes ? nodes : 1, .most = nodes ? nodes : 4 };
	case ZEN_6:
		return (struct bounds){ .least = nodes > 1 ? 2 : 1, .most = 2 };
	case 0:
		return (struct bounds){ .least = 1, .most = INT_MAX };
	default:
		return (struct bounds){ .least = 1, .most = 1 };
	}
}

/* Whether two instances were listed under CPUs that certainly share a domain. */
static bool same_l3(const struct zen_instance *a, const struct zen_instance *b)
{
	return a->socket == b->socket &&
	       (a->domain < 0 ? a->cpu == b->cpu : a->domain == b->domain);
}

/* How many instances from @first on, short of @end, were listed under the same L3 domain. */
static size_t run_length(const struct zen_instance *first, const struct zen_instance *end)
{
	const struct zen_instance *instance = first;

	while (instance < end && same_l3(instance, first))
		instance++;
	return (size_t)(instance - first);
}

static int by_place(const void *left, const void *right)
{
	const struct zen_instance *a = left, *b = right;

	if (a->socket != b->socket)
		return a->socket - b->socket;
	if (a->domain != b->domain)
		return a->domain - b->domain;
	return a->channel != b->channel ? a->channel - b->channel : a->cpu - b->cpu;
}

/* Whether @instance repeats one of the domains kept so far, in a socket that lists too many. */
static bool is_repeat(const struct finder *f, struct bounds bounds,
		      const struct zen_instance *instance, const struct zen_instance *kept,
		      const struct zen_instance *end)
{
	int node = zen_topology_place(f->topology, instance->cpu)->node;

	for (; kept < end; kept++)
		if (bounds.most == 1 ||
		    (node >= 0 && zen_topology_place(f->topology, kept->cpu)->node == node))
			return true;
	return false;
}

/* Why the kernel shows only @found of the domains of @socket, and what to do. */
static const char *hidden_remedy(const struct finder *f, int socket, int found)
{
	/* Until commit 67d27727854d, the driver keyed fabrics by package. */
	if (f->kind != ZEN_L3 && found)
		return "Linux 6.11 to 7.1 do this, as do RHEL 8.10, 9.6 and 10.0: use a kernel with "
		       "commit 67d27727854d (Linux 7.2), or count the fabrics that it shows, each "
		       "with :cpu=N for its CPU in the PMU's cpumask";

	/* Those kernels key fabrics by a die id, which they never set on AMD. */
	if (f->kind != ZEN_L3 && socket && !zen_bitmap_test(&f->pmu->partial, 0))
		return "add :socket=0 to count that socket alone. RHEL 8.10's kernels up to "
		       "4.18.0-553.66.1 do this, so update such a kernel; on another, " ZEN_RESTART_DRIVER;
	return "with all CPUs online, " ZEN_RESTART_DRIVER;
}

static void note_hidden(struct finder *f, int socket, int found, int expected)
{
	zen_bitmap_set(&f->pmu->partial, socket);
	if (f->pmu->hidden.status)
		return;
	zen_error_set(
		&f->pmu->hidden, ZEN_EABSENT,
		"the kernel's %s PMU shows %d of the %d %s in socket %d, so a sum would be too "
		"low; %s",
		zen_kind_name(f->kind), found, expected,
		f->kind == ZEN_L3 ? "L3 domains" : "fabrics", socket,
		hidden_remedy(f, socket, found));
}

/*
 * Moves the instances of @socket from [@from, @end) down to *@to, without repeats. Two CPUs of one
 * domain would count the same traffic twice. Hotplug can leave two in cpumask (from Linux 6.7 until
 * commit 0ae655bce193), and until commit 57e11990f45f, 6.10 listed the fabric and every controller
 * anew for each core die.
 */
static enum zen_status keep_socket(struct finder *f, int socket, const struct zen_instance *from,
				   const struct zen_instance *end, struct zen_instance **to,
				   int *domains, struct zen_error *err)
{
	struct bounds bounds = bounds_of(f, socket);
	size_t width = run_length(from, end), run;
	struct zen_instance *kept = *to;
	int listed = 0, found = 0;
	bool alike = true;

	for (const struct zen_instance *instance = from; instance < end;
	     instance += run, listed++) {
		run = run_length(instance, end);
		alike = alike && run == width;
	}
	for (const struct zen_instance *instance = from; instance < end; instance += run) {
		size_t take;

		run = run_length(instance, end);
		take = f->kind == ZEN_UMC ? run : 1;
		if (listed > bounds.most && is_repeat(f, bounds, instance, kept, *to))
			take = 0;
		f->pmu->repeats += (int)(run - take);
		for (size_t i = 0; i < take; i++, ++*to) {
			**to = instance[i];
			(*to)->channel = f->kind == ZEN_UMC ? (int)(*to - kept) : 0;
			if (f->kind != ZEN_L3)
				(*to)->domain = *domains + found;
		}
		found += take > 0;
	}
	*domains += found;

	if (listed > bounds.most && (found != bounds.most || (f->kind == ZEN_UMC && !alike)))
		return zen_fail(
			err, ZEN_EABSENT,
			"the kernel's %s PMU lists %d fabrics in socket %d, which has at "
			"most %d, and the repeats cannot be told; use a newer kernel, or " ZEN_RESTART_DRIVER,
			zen_kind_name(f->kind), listed, socket, bounds.most);
	if (found < bounds.least)
		note_hidden(f, socket, found, bounds.least);
	return ZEN_OK;
}

/*
 * The driver counts a fabric on one of its socket's CPUs, and the socket's memory stays in use
 * without them. Its L3 caches are then idle, so their sum is still the node's.
 */
static void note_offline_sockets(struct finder *f)
{
	int online = f->topology->sockets, all = online + f->topology->offline_sockets;

	for (int socket = online; socket < all; socket++)
		zen_bitmap_set(&f->pmu->partial, socket);
	if (all > online && !f->pmu->hidden.status)
		zen_error_set(
			&f->pmu->hidden, ZEN_EABSENT,
			"a socket has all its CPUs offline, so its memory is in use but cannot "
			"be counted, and a sum would be too low; add :socket=0%s to count %s "
			"alone, or bring a CPU of each socket online",
			online > 1 ? " or the like" : "",
			online > 1 ? "an online socket" : "the online socket");
}

enum zen_status zen_instances_find(struct zen_pmu *pmu, const struct zen_sysfs *fs,
				   const struct zen_processor *processor,
				   const struct zen_topology *topology, struct zen_error *err)
{
	enum zen_kind kind = pmu->first.kind;
	struct finder f = { .fs = fs,
			    .topology = topology,
			    .generation = processor->known.generation,
			    .pmu = pmu,
			    .kind = kind };
	struct zen_instance *from, *to, *end;
	enum zen_status status;
	struct zen_cpuid regs;
	int domains = 0;

	if (zen_cpuid(fs, ZEN_CPUID_TOPOLOGY, &regs))
		f.nodes_per_socket = (int)(regs.ecx >> 8 & 7) + 1;
	status = kind == ZEN_UMC ? add_controllers(&f, err)
				 : add_instances(&f, zen_kind_name(kind), 0, err);
	if (status)
		return status;
	if (!pmu->nr_instances)
		return zen_fail(err, ZEN_EABSENT, "the %s PMU has gone", zen_kind_name(kind));

	qsort(pmu->instances, pmu->nr_instances, sizeof(*pmu->instances), by_place);
	from = to = pmu->instances;
	end = from + pmu->nr_instances;
	for (int socket = 0; !status && socket < topology->sockets; socket++) {
		const struct zen_instance *first = from;

		while (from < end && from->socket == socket)
			from++;
		status = keep_socket(&f, socket, first, from, &to, &domains, err);
	}
	pmu->nr_instances = (size_t)(to - pmu->instances);
	if (kind != ZEN_L3)
		note_offline_sockets(&f);
	return status;
}
