// SPDX-License-Identifier: BSD-3-Clause
#include "events/describe.h"

#include <string.h>

#include "base/text.h"
#include "events/via.h"

void zen_describe_event(char *buf, size_t size, const struct zen_event *event)
{
	size_t used = strlen(buf);

	zen_expand(buf + used, size - used, event->text, event->nth);
}

void zen_describe_formula(char *buf, size_t size, const struct zen_formula *formula)
{
	const struct zen_run *first = formula->run;

	if (formula->weight != 1)
		zen_append(buf, size, "%u x ", formula->weight);
	if (first->count > 1)
		zen_append(buf, size, "(");
	for (const struct zen_run *run = first; run < first + ZEN_MAX_RUNS && run->count; run++)
		zen_append(buf, size, "%s0x%x%s/0x%x", run == first ? "" : " + ", run->event,
			   run->count > 1 ? "+i" : "", run->mask);
	if (first->count > 1)
		zen_append(buf, size, ", i=0..%d)", first->count - 1);
}

/*
 * From Linux 6.11 until commit 67d27727854d, the driver showed one fabric a socket. A Zen 6 socket
 * may have two, so one that shows a single fabric may be hiding the other.
 */
static bool may_hide_die(const struct zen_machine *machine, const struct zen_pmu *pmu)
{
	const struct zen_model *model = &machine->processor.known;

	return model->generation == ZEN_6 && model->server && pmu->nr_instances &&
	       pmu->instances[pmu->nr_instances - 1].domain < machine->topology.sockets;
}

size_t zen_request_unconfirmed(const struct zen_request *request, const struct zen_machine *machine,
			       const char *why[ZEN_MAX_UNCONFIRMED])
{
	const struct zen_model *model = &machine->processor.known;
	const struct zen_topology *topology = &machine->topology;
	enum zen_kind kind = request->formula.kind;
	bool dram = request->event.part == ZEN_PART_CHANNEL;
	size_t count = 0;

	if (request->formula.unconfirmed)
		why[count++] = request->formula.unconfirmed;
	if (kind == ZEN_L3 && model->generation == ZEN_4 &&
	    request->formula.run[0].event == ZEN_L3_SAMPLED_LATENCY)
		why[count++] = "perf gives Zen 4's latency in core clocks, and by the same formula "
			       "Zen 5's in ns.";
	if (kind == ZEN_DF && !request->event.raw && model->unconfirmed)
		why[count++] = model->unconfirmed;
	if (dram && model->generation & (ZEN_2 | ZEN_3) && topology->nodes &&
	    topology->nodes != topology->sockets)
		why[count++] =
			"this sum is published for NPS1 only, and this node is in another mode.";
	if (kind == ZEN_UMC && zen_topology_splits_sockets(topology))
		why[count++] = "a socket here has several NUMA nodes, and in NPS4 the memory "
			       "controllers have been seen to count twice the traffic of some "
			       "NUMA nodes and none of the others'.";
	if (kind != ZEN_L3 && may_hide_die(machine, &machine->pmu[kind]))
		why[count++] = "the kernel shows one I/O die a socket, and Linux 6.11 to 7.1, or "
			       "RHEL 8.10, 9.6 or 10.0, would hide a second.";
	if (dram && kind == ZEN_UMC && !model->server)
		why[count++] = "64 bytes a command holds for DDR5, and is not published for LPDDR.";
	if (request->choice == ZEN_DESPITE_VARIABLE)
		why[count++] =
			ZEN_VIA_VARIABLE " names the other source, which cannot count this here.";
	return count;
}

void zen_describe_unconfirmed(char *buf, size_t size, const struct zen_request *request,
			      const struct zen_machine *machine)
{
	const char *why[ZEN_MAX_UNCONFIRMED];
	size_t count = zen_request_unconfirmed(request, machine, why);

	for (size_t i = 0; i < count; i++)
		zen_append(buf, size, " Unconfirmed: %s", why[i]);
}

static void describe_cpu(char *buf, size_t size, const struct zen_request *request,
			 const struct zen_machine *machine)
{
	const struct zen_place *place = zen_topology_place(&machine->topology, request->where);
	const struct zen_pmu *pmu = &machine->pmu[request->formula.kind];
	bool several_fabrics = zen_bitmap_test(&pmu->partial, place->socket);

	for (size_t i = 1; i < pmu->nr_instances; i++)
		several_fabrics |= pmu->instances[i].socket == place->socket &&
				   pmu->instances[i - 1].socket == place->socket &&
				   pmu->instances[i].domain != pmu->instances[i - 1].domain;

	if (request->formula.kind == ZEN_L3)
		zen_append(buf, size, "L3 domain %d, which holds CPU %d", place->ccx,
			   request->where);
	else if (several_fabrics)
		zen_append(buf, size, "the die that holds CPU %d, which is part of socket %d",
			   request->where, place->socket);
	else
		zen_append(
			buf, size,
			"all of socket %d, which holds CPU %d: the socket, not the CPU's NUMA node",
			place->socket, request->where);
}

static void describe_scope(char *buf, size_t size, const struct zen_request *request,
			   const struct zen_machine *machine)
{
	const char *domain = request->scope == ZEN_SCOPE_SOCKET ? "socket" : "L3 domain";

	if (request->scope == ZEN_SCOPE_NODE)
		zen_append(buf, size, "the whole node");
	else if (request->scope == ZEN_SCOPE_CPU)
		describe_cpu(buf, size, request, machine);
	else if (request->where == ZEN_LOCAL)
		zen_append(buf, size, "each %s that the thread may run on", domain);
	else if (request->where == ZEN_JOB)
		zen_append(buf, size, "each %s in the process's cpuset", domain);
	else
		zen_append(buf, size, "%s %d", domain, request->where);
	if (request->formula.kind != ZEN_L3 &&
	    (request->where == ZEN_LOCAL || request->where == ZEN_JOB))
		zen_append(buf, size, ", and any other that holds its memory (in NPS0, both)");
}

void zen_describe(char *buf, size_t size, const struct zen_request *request,
		  const struct zen_machine *machine)
{
	static const char *const counters[ZEN_KINDS] = {
		[ZEN_L3] = "L3 caches",
		[ZEN_DF] = "data fabric",
		[ZEN_UMC] = "memory controllers",
	};

	if (request->measure != ZEN_MEASURE_COUNT)
		zen_append(buf, size, "The time for which this was %s: ",
			   request->measure == ZEN_MEASURE_ENABLED ? "enabled" : "running");
	zen_describe_event(buf, size, &request->event);
	zen_append(buf, size, " Counted in the %s, for every program, over ",
		   counters[request->formula.kind]);
	describe_scope(buf, size, request, machine);
	zen_append(buf, size, ".");
	zen_describe_unconfirmed(buf, size, request, machine);
}

const char *zen_request_unit(const struct zen_request *request)
{
	return zen_unit_name(request->measure == ZEN_MEASURE_COUNT ? request->event.unit_id
								   : ZEN_UNIT_NS);
}
