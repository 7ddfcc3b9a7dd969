// SPDX-License-Identifier: BSD-3-Clause
#include "events/resolve.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "events/encode.h"
#include "machine/cgroup.h"

bool zen_request_follows_caller(const struct zen_request *request)
{
	return request->where == ZEN_LOCAL || request->where == ZEN_JOB;
}

enum zen_status zen_caller_read(struct zen_caller *caller, const struct zen_request *request,
				const struct zen_machine *machine, int attached,
				struct zen_error *err)
{
	*caller = (struct zen_caller){ .attached = attached };

	if (zen_request_follows_caller(request) && request->formula.kind != ZEN_L3) {
		/* Where this fails, as in most containers, no policy can have been set either. */
		syscall(SYS_get_mempolicy, NULL, &caller->policy, (long)ZEN_BITMAP_BITS, NULL, 0L);
		zen_cpuset_memory_nodes(&caller->memory_nodes, &machine->fs);
	}
	if (request->where == ZEN_JOB)
		return zen_cpuset_read(&caller->affinity, &machine->fs, err);
	if (request->where == ZEN_LOCAL &&
	    sched_getaffinity(0, sizeof(caller->affinity), (cpu_set_t *)&caller->affinity))
		return zen_fail(err, ZEN_ESYSTEM, "cannot tell what is local: %s", strerror(errno));
	return ZEN_OK;
}

struct selector {
	struct zen_bitmap *domains;
	const struct zen_machine *machine;
	enum zen_kind kind;
	const struct zen_pmu *pmu;
	struct zen_error *err;
};

static enum zen_status refuse_hidden(const struct selector *s)
{
	return zen_fail_as(s->err, &s->pmu->hidden);
}

static void select_shown(const struct selector *s, int socket)
{
	for (size_t i = 0; i < s->pmu->nr_instances; i++)
		if (socket == ZEN_ALL || s->pmu->instances[i].socket == socket)
			zen_bitmap_set(s->domains, s->pmu->instances[i].domain);
}

static enum zen_status select_socket(const struct selector *s, int socket)
{
	const struct zen_topology *topology = &s->machine->topology;

	if (zen_bitmap_test(&s->pmu->partial, socket))
		return refuse_hidden(s);
	if (socket >= topology->sockets)
		return zen_fail(s->err, ZEN_EQUALIFIER,
				"there is no socket %d%s; they run from 0 to %d", socket,
				topology->offline_sockets ? " with a CPU online" : "",
				topology->sockets - 1);
	select_shown(s, socket);
	return ZEN_OK;
}

static enum zen_status select_ccx(const struct selector *s, int ccx)
{
	if (ccx >= s->machine->topology.ccxs)
		return zen_fail(s->err, ZEN_EQUALIFIER,
				"there is no L3 domain %d; they run from 0 to %d", ccx,
				s->machine->topology.ccxs - 1);
	for (size_t i = 0; i < s->pmu->nr_instances; i++) {
		if (s->pmu->instances[i].domain == ccx) {
			zen_bitmap_set(s->domains, ccx);
			return ZEN_OK;
		}
	}
	return refuse_hidden(s);
}

static enum zen_status select_cpu(const struct selector *s, int cpu)
{
	enum zen_status status;
	int domain;

	if (!zen_topology_place(&s->machine->topology, cpu))
		return zen_fail(s->err, ZEN_EQUALIFIER, "CPU %d is offline, or does not exist",
				cpu);
	status = zen_machine_domain(s->machine, s->kind, cpu, &domain, s->err);
	if (!status)
		zen_bitmap_set(s->domains, domain);
	return status;
}

static enum zen_status select_one(const struct selector *s, enum zen_scope scope, int where)
{
	return scope == ZEN_SCOPE_SOCKET ? select_socket(s, where) : select_ccx(s, where);
}

/*
 * A fabric counts the traffic of its own memory, whoever asks for it. So the sockets that matter to
 * a caller are also those of its NUMA nodes, which in NPS0 are interleaved over both.
 */
static void add_memory_sockets(struct zen_bitmap *sockets, const struct zen_topology *topology,
			       const struct zen_caller *caller)
{
	struct zen_bitmap nodes = caller->policy;
	bool known = true;

	zen_bitmap_for_each(cpu, &caller->affinity) {
		const struct zen_place *place = zen_topology_place(topology, cpu);

		if (place && place->node >= 0)
			zen_bitmap_set(&nodes, place->node);
		else if (place)
			known = false;
	}
	zen_bitmap_for_each(node, &nodes)
		known = known && zen_topology_add_memory_sockets(topology, node,
								 &caller->memory_nodes, sockets);
	for (int i = 0; !known && i < topology->sockets + topology->offline_sockets; i++)
		zen_bitmap_set(sockets, i);
}

static enum zen_status select_local(const struct selector *s, enum zen_scope scope,
				    const struct zen_caller *caller)
{
	struct zen_bitmap local = { 0 };

	zen_bitmap_for_each(cpu, &caller->affinity) {
		const struct zen_place *place = zen_topology_place(&s->machine->topology, cpu);

		if (place)
			zen_bitmap_set(&local,
				       scope == ZEN_SCOPE_SOCKET ? place->socket : place->ccx);
	}
	if (zen_bitmap_next(&local, -1) < 0)
		return zen_fail(s->err, ZEN_EQUALIFIER,
				"nothing is local: this thread may run only on CPUs that were "
				"offline when PAPI first looked");
	if (s->kind != ZEN_L3)
		add_memory_sockets(&local, &s->machine->topology, caller);
	zen_bitmap_for_each(where, &local) {
		enum zen_status status = select_one(s, scope, where);

		if (status)
			return status;
	}
	return ZEN_OK;
}

static enum zen_status select_scope(const struct selector *s, const struct zen_request *request,
				    const struct zen_caller *caller)
{
	if (request->scope == ZEN_SCOPE_CPU)
		return select_cpu(s, request->where);
	if (request->scope == ZEN_SCOPE_NODE) {
		if (caller && caller->attached >= 0)
			return select_cpu(s, caller->attached);
		if (s->pmu->hidden.status)
			return refuse_hidden(s);
	} else if (!zen_request_follows_caller(request)) {
		return select_one(s, request->scope, request->where);
	} else if (caller) {
		return select_local(s, request->scope, caller);
	}
	select_shown(s, ZEN_ALL);
	return ZEN_OK;
}

enum zen_status zen_resolve_domains(struct zen_bitmap *domains, const struct zen_request *request,
				    const struct zen_machine *machine,
				    const struct zen_caller *caller, struct zen_error *err)
{
	enum zen_kind kind = request->formula.kind;
	struct selector s = { .domains = domains,
			      .machine = machine,
			      .kind = kind,
			      .pmu = &machine->pmu[kind],
			      .err = err };
	enum zen_status status;

	memset(domains, 0, sizeof(*domains));
	status = select_scope(&s, request, caller);
	if (!status && !zen_resolve_counters(NULL, request, machine, domains))
		return zen_fail(
			err, ZEN_EQUALIFIER, "%s has no %s %d here; they are numbered from 0",
			zen_kind_name(kind),
			request->event.part == ZEN_PART_LINK ? "link" : "channel", request->part);
	return status;
}

size_t zen_resolve_counters(struct zen_counter *counters, const struct zen_request *request,
			    const struct zen_machine *machine, const struct zen_bitmap *domains)
{
	const struct zen_formula *formula = &request->formula;
	const struct zen_pmu *pmu = &machine->pmu[formula->kind];
	bool whole_sum = request->event.part == ZEN_PART_CHANNEL && request->part == ZEN_ALL;
	size_t count = 0;

	for (const struct zen_instance *instance = pmu->instances;
	     instance < pmu->instances + pmu->nr_instances; instance++) {
		if (!zen_bitmap_test(domains, instance->domain))
			continue;
		for (const struct zen_run *run = formula->run; run < formula->run + ZEN_MAX_RUNS;
		     run++) {
			for (unsigned i = 0; i < run->count; i++) {
				int part = formula->kind == ZEN_UMC ? instance->channel : (int)i;

				if (request->part != ZEN_ALL && request->part != part)
					continue;
				if (counters)
					counters[count] = (struct zen_counter){
						.instance = instance,
						.config = zen_encode(request, machine, run, i),
						.rank = whole_sum ? i : 0,
					};
				count++;
			}
		}
	}
	return count;
}
