// SPDX-License-Identifier: BSD-3-Clause
#include "machine/machine.h"

#include <stdlib.h>

#include "machine/instances.h"

enum zen_status zen_machine_open(struct zen_machine **machine, const char *root,
				 struct zen_error *err)
{
	struct zen_machine *m = calloc(1, sizeof(*m));
	enum zen_status status;

	if (!m)
		return zen_fail_nomem(err);
	status = zen_sysfs_open(&m->fs, root, err);
	if (!status)
		status = zen_processor_read(&m->processor, &m->fs, err);
	if (status) {
		zen_machine_close(m);
		return status;
	}
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++)
		zen_pmu_find(&m->pmu[kind], kind, &m->fs, &m->processor);
	*machine = m;
	return ZEN_OK;
}

void zen_machine_close(struct zen_machine *machine)
{
	if (!machine)
		return;
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++)
		free(machine->pmu[kind].instances);
	zen_topology_free(&machine->topology);
	zen_sysfs_close(&machine->fs);
	free(machine);
}

static enum zen_status survey_pmu(struct zen_machine *machine, enum zen_kind kind,
				  struct zen_error *err)
{
	struct zen_pmu *pmu = &machine->pmu[kind];
	enum zen_status status;

	if (kind == ZEN_L3 && machine->topology.l3_fault.status)
		return zen_fail_as(err, &machine->topology.l3_fault);
	status = zen_pmu_read(pmu, &machine->fs, err);
	if (status)
		return status;
	return zen_instances_find(pmu, &machine->fs, &machine->processor, &machine->topology, err);
}

void zen_machine_survey(struct zen_machine *machine)
{
	enum zen_status status;
	struct zen_error err;

	if (machine->surveyed)
		return;
	machine->surveyed = true;
	status = zen_topology_read(&machine->topology, &machine->fs, &err);
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++) {
		struct zen_error *fault = &machine->pmu[kind].fault;

		if (fault->status)
			continue;
		if (status)
			*fault = err;
		else
			survey_pmu(machine, kind, fault);
	}
}

size_t zen_machine_channels(const struct zen_machine *machine)
{
	const struct zen_model *model = &machine->processor.known;
	const struct zen_pmu *umc = &machine->pmu[ZEN_UMC];

	if (!model->server || !(model->generation & (ZEN_4 | ZEN_5)) || umc->fault.status ||
	    umc->hidden.status || zen_topology_splits_sockets(&machine->topology))
		return 0;
	return umc->nr_instances;
}

/*
 * sysfs does not say which of a socket's fabrics a CPU belongs to. It is certain if the fabric's
 * own CPU shares its L3, or is the only one in its NUMA node or socket and none is hidden.
 */
enum zen_status zen_machine_domain(const struct zen_machine *machine, enum zen_kind kind, int cpu,
				   int *domain, struct zen_error *err)
{
	enum {
		NONE = -1,
		SEVERAL = -2
	};
	const struct zen_place *place = zen_topology_place(&machine->topology, cpu);
	const struct zen_pmu *pmu = &machine->pmu[kind];
	int in_socket = NONE, in_node = NONE;

	for (const struct zen_instance *instance = pmu->instances;
	     instance < pmu->instances + pmu->nr_instances; instance++) {
		const struct zen_place *owner =
			zen_topology_place(&machine->topology, instance->cpu);

		if (owner == place || (place->ccx >= 0 && owner->ccx == place->ccx)) {
			*domain = instance->domain;
			return ZEN_OK;
		}
		if (owner->socket != place->socket)
			continue;
		in_socket = in_socket == NONE || in_socket == instance->domain ? instance->domain
									       : SEVERAL;
		if (place->node >= 0 && owner->node == place->node)
			in_node = in_node == NONE || in_node == instance->domain ? instance->domain
										 : SEVERAL;
	}
	if (zen_bitmap_test(&pmu->partial, place->socket))
		return zen_fail_as(err, &pmu->hidden);
	*domain = in_socket >= 0 ? in_socket : in_node;
	if (*domain < 0)
		return zen_fail(err, ZEN_EQUALIFIER,
				"the kernel does not say which fabric of socket %d holds CPU %d; "
				"use :socket=%d, or a CPU from the PMU's cpumask",
				place->socket, cpu, place->socket);
	return ZEN_OK;
}
