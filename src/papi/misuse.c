// SPDX-License-Identifier: BSD-3-Clause
#include "papi/misuse.h"

#include <string.h>

#include "papi/adapter.h"
#include "papi/messages.h"

extern hwi_presets_t user_defined_events[PAPI_MAX_USER_EVENTS]; /* no header of PAPI's has it */

static hwi_presets_t *row_holding(const void *address, hwi_presets_t *rows, size_t nr_rows)
{
	size_t index = ((uintptr_t)address - (uintptr_t)rows) / sizeof(*rows);

	return index < nr_rows ? &rows[index] : NULL;
}

/*
 * PAPI's loader has each term's code stored straight into its row (papi_preset.c,
 * check_native_events()). From 7.2 it takes any component's code, and later hands it to perf_event,
 * which counts something else. If a term is refused it keeps the terms before it as the whole sum,
 * so we drop those too.
 */
bool zen_papi_refuse_row(const char *name, const unsigned *code)
{
	hwi_presets_t *row = row_holding(code, _papi_hwi_presets, PAPI_MAX_PRESET_EVENTS);
	struct zen_error err;

	if (!row)
		row = row_holding(code, user_defined_events, PAPI_MAX_USER_EVENTS);
	if (!row)
		return false;
	row->count = 0;
	zen_error_set(&err, ZEN_EUNKNOWN,
		      "PAPI can make a preset or user-defined event only of the core's events, so "
		      "%.64s is left undefined; add this event to a set by its own name",
		      row->symbol);
	zen_papi_fail(name, &err);
	return true;
}

/* Sets come and go under INTERNAL_LOCK, which is assembly that ThreadSanitizer cannot see. */
__attribute__((no_sanitize_thread)) static bool has_empty_set_of(const char *component)
{
	const DynamicArray_t *sets = &_papi_hwi_system_info.global_eventset_map;
	const ThreadInfo_t *thread = _papi_hwi_lookup_thread(0);
	struct zen_critical saved;
	bool found = false;

	zen_critical_enter(&saved);
	_papi_hwi_lock(INTERNAL_LOCK);
	for (int i = 0; !found && i < sets->totalSlots; i++) {
		const EventSetInfo_t *esi = sets->dataSlotArray[i];

		found = esi && esi->master == thread && esi->CmpIdx >= 0 && !esi->NumberOfEvents &&
			strcmp(_papi_hwd[esi->CmpIdx]->cmp_info.name, component) == 0;
	}
	_papi_hwi_unlock(INTERNAL_LOCK);
	zen_critical_leave(&saved);
	return found;
}

/* PAPI refuses the event before it asks its component (papi_internal.c, _papi_hwi_add_event()). */
void zen_papi_check_port(const char *name, const char *component)
{
	char reason[ZEN_ERROR_MAX];

	if (!has_empty_set_of("perf_event_uncore"))
		return;
	snprintf(reason, sizeof(reason),
		 "adding this to the set that is assigned to perf_event_uncore gives \"Invalid "
		 "argument\", as it is an event of %s; drop PAPI_assign_eventset_component and "
		 "PAPI_CPU_ATTACH to count the whole node, or assign the set to %s",
		 component, component);
	zen_say_reason(name, reason);
}
