// SPDX-License-Identifier: BSD-3-Clause
#include "counting/access.h"

#include "backend/client.h"
#include "backend/perf.h"
#include "counting/process.h"
#include "backend/refusal.h"

static enum zen_status try_open(const struct zen_machine *machine,
				const struct zen_instance *instance, struct zen_error *err)
{
	static const struct zen_config any_event;
	int fd = zen_perf_open(instance->type, &any_event, instance->cpu, ZEN_PERF_LEADER, -1);

	if (fd < 0)
		return zen_refusal_explain(machine, instance, -fd, err);
	close(fd);
	return ZEN_OK;
}

void zen_access_check(struct zen_machine *machine)
{
	const char *socket = zen_service_path();
	bool served = false;

	for (struct zen_pmu *pmu = machine->pmu; pmu < machine->pmu + ZEN_KINDS; pmu++) {
		if (pmu->fault.status || try_open(machine, &pmu->first, &pmu->fault) != ZEN_EPERM)
			continue;
		served = served || (socket && zen_service_listens(socket));
		if (served)
			pmu->fault = (struct zen_error){ 0 };
	}
}

/*
 * Some kernels take the number of controller counters from CPUID as six bits, and Zen 6 and some
 * Zen 5 parts have 64. Opens then succeed, and nothing ever runs.
 */
static void check_controllers(struct zen_machine *machine, struct zen_backend *backend)
{
	struct zen_pmu *pmu = &machine->pmu[ZEN_UMC];
	struct zen_error ignored;
	unsigned count;

	if (!pmu->fault.status &&
	    !zen_backend_free_counters(backend, machine, pmu->instances, 1, &count, &ignored) &&
	    !count)
		zen_error_set(
			&pmu->fault, ZEN_EBUSY,
			"the kernel never runs an amd_umc counter: either its driver takes "
			"this processor's 64 for none, and you need a newer kernel, or another "
			"program has pinned them all");
}

void zen_access_survey(struct zen_machine *machine)
{
	struct zen_process *process = zen_process_lock();

	if (!machine->surveyed) {
		zen_machine_survey(machine);
		check_controllers(machine, &process->groups.backend);
	}
	zen_process_unlock();
}

void zen_access_find(struct zen_access *access, const struct zen_machine *machine)
{
	struct zen_process *process = zen_process_lock();
	bool usable = false;

	*access = (struct zen_access){ .socket = zen_service_path() };
	for (const struct zen_pmu *pmu = machine->pmu; pmu < machine->pmu + ZEN_KINDS; pmu++) {
		if (pmu->fault.status == ZEN_EPERM)
			access->own = pmu->fault;
		if (pmu->fault.status)
			continue;
		usable = true;
		try_open(machine, pmu->instances, &access->own);
	}
	if (!zen_backend_connect(&process->groups.backend, &access->service) && usable)
		access->route = ZEN_ROUTE_SERVICE;
	else if (!access->own.status && usable)
		access->route = ZEN_ROUTE_OWN;
	zen_process_unlock();
}
