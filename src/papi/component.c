// SPDX-License-Identifier: BSD-3-Clause
#include "papi/adapter.h"

#include "counting/process.h"
#include "papi/codes.h"
#include "papi/messages.h"

/* PAPI initialises and shuts down from one thread. */
static struct {
	PAPI_component_info_t *info;
	bool active;
	int refusal; /* PAPI's code for why it is not */
} components[ZEN_COMPONENTS];

static void close_if_unused(void)
{
	if (components[ZEN_AMD_L3].active || components[ZEN_AMD_DF].active)
		return;
	if (zen_papi_machine_is_surveyed()) {
		zen_papi_shutdown_thread(NULL);
		zen_timers_close();
		zen_codes_free();
		zen_process_close();
	}
	zen_papi_machine_close();
}

/*
 * A forked child initialises again with no shutdown first. It keeps the parent's machine and codes,
 * which are still right.
 */
static enum zen_status activate(enum zen_component component, PAPI_component_info_t *info,
				struct zen_error *err)
{
	const struct zen_machine *machine = zen_papi_machine_open(err);
	const struct zen_error *fault;
	unsigned kinds = 0;

	if (!machine)
		return err->status;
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

/*
 * PAPI offers no name to a disabled component, so a program would never hear why it cannot count:
 * PAPI_hl just drops the column. A component that has delayed its start is still asked.
 */
#ifdef PAPI_EDELAY_INIT
#define UNTIL_ASKED(refusal) PAPI_EDELAY_INIT
#else
#define UNTIL_ASKED(refusal) (refusal) /* before PAPI 7.0 */
#endif

int zen_papi_init(enum zen_component component, PAPI_component_info_t *info, int index)
{
	struct zen_critical saved;
	enum zen_status status;
	struct zen_error err;

	zen_critical_enter(&saved);
	status = activate(component, info, &err);
	info->CmpIdx = index;
	components[component].info = info;
	components[component].active = !status;
	components[component].refusal =
		status == ZEN_EABSENT ? PAPI_ENOSUPP : zen_papi_code(status);
	if (status) {
		/* From PAPI 7.0 a component stays active unless it says otherwise itself. */
		info->disabled = UNTIL_ASKED(components[component].refusal);
		snprintf(info->disabled_reason, sizeof(info->disabled_reason), "%.*s",
			 (int)sizeof(info->disabled_reason) - 1, err.text);
		close_if_unused();
	}
	zen_critical_leave(&saved);
	return info->disabled;
}

const char *zen_papi_refusal(enum zen_component component, bool settle)
{
	if (!components[component].refusal)
		return NULL;
	if (settle)
		components[component].info->disabled = components[component].refusal;
	return components[component].info->disabled_reason;
}

int zen_papi_shutdown(enum zen_component component)
{
	struct zen_critical saved;

	zen_critical_enter(&saved);
	components[component].active = false;
	close_if_unused();
	zen_critical_leave(&saved);
	return PAPI_OK;
}
