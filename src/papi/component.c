// SPDX-License-Identifier: BSD-3-Clause
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "adapter.h"

#include "../counting/access.h"
#include "../counting/process.h"
#include "../counting/warn.h"

/* PAPI initialises and shuts down from one thread. */
static struct zen_machine *machine;
static bool active[ZEN_COMPONENTS];

static int papi_code(enum zen_status status)
{
	switch (status) {
	case ZEN_OK:
		return PAPI_OK;
	case ZEN_EUNKNOWN:
	case ZEN_EABSENT:
		return PAPI_ENOEVNT;
	case ZEN_EQUALIFIER:
		return PAPI_EATTR;
	case ZEN_EPERM:
		return PAPI_EPERM;
	case ZEN_EBUSY:
		return PAPI_ECNFLCT;
	case ZEN_ENOMEM:
		return PAPI_ENOMEM;
	default:
		return PAPI_ESYS;
	}
}

int zen_papi_fail(const char *subject, const struct zen_error *err)
{
	zen_warn_failure(subject, err);
	return papi_code(err->status);
}

static void close_if_unused(void)
{
	if (active[ZEN_AMD_L3] || active[ZEN_AMD_DF])
		return;
	zen_papi_shutdown_thread(NULL);
	zen_papi_names_free();
	zen_machine_close(machine);
	machine = NULL;
}

/*
 * A forked child initialises again with no shutdown first. It keeps the parent's machine and codes,
 * which are still right.
 */
static enum zen_status activate(enum zen_component component, PAPI_component_info_t *info,
				struct zen_error *err)
{
	const struct zen_error *fault;
	unsigned kinds = 0;

	if (!machine) {
		enum zen_status status = zen_machine_open(&machine, zen_sysfs_default_root(), err);

		if (status)
			return status;
		zen_access_check(machine);
	}
	fault = zen_component_fault(machine, component);
	if (fault)
		return zen_fail_as(err, fault);

	/* An upper bound, which is exact unless the survey finds the kernel wanting. */
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++)
		kinds |= machine->pmu[kind].fault.status ? 0 : 1u << kind;
	info->num_native_events =
		(int)zen_catalog_count(&machine->processor.known, component, kinds);
	return ZEN_OK;
}

int zen_papi_init(enum zen_component component, PAPI_component_info_t *info, int index)
{
	struct zen_error err;
	enum zen_status status = activate(component, info, &err);

	info->CmpIdx = index;
	active[component] = !status;
	if (status) {
		/* From PAPI 7.0 a component stays active unless it says otherwise itself. */
		info->disabled = status == ZEN_EABSENT ? PAPI_ENOSUPP : papi_code(status);
		snprintf(info->disabled_reason, sizeof(info->disabled_reason), "%.*s",
			 (int)sizeof(info->disabled_reason) - 1, err.text);
		close_if_unused();
	}
	return info->disabled;
}

int zen_papi_shutdown(enum zen_component component)
{
	active[component] = false;
	close_if_unused();
	return PAPI_OK;
}

const struct zen_machine *zen_papi_machine(void)
{
	zen_lock();
	zen_machine_survey(machine);
	zen_unlock();
	return machine;
}
