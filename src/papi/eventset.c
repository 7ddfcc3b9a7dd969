// SPDX-License-Identifier: BSD-3-Clause
#include "papi/adapter.h"

#include <string.h>

#include "base/text.h"
#include "counting/process.h"
#include "papi/codes.h"
#include "papi/messages.h"

/*
 * PAPI_shutdown and PAPI_unregister_thread can abandon a set with no word to its component. Its
 * control state is then never freed, so it is safe to keep on a list. The lists go by context.
 */
static struct zen_papi_control *controls[251];
static atomic_size_t listed;

static struct zen_papi_control **list_of(const hwd_context_t *context)
{
	return &controls[(uintptr_t)context % ZEN_COUNT(controls)];
}

static void enlist(struct zen_papi_control *control, hwd_context_t *context)
{
	zen_process_lock();
	control->context = context;
	control->link = list_of(context);
	control->next = *control->link;
	if (control->next)
		control->next->link = &control->next;
	*control->link = control;
	listed++;
	zen_process_unlock();
}

/* Under the lock. */
static void unlist(struct zen_papi_control *control)
{
	*control->link = control->next;
	if (control->next)
		control->next->link = control->link;
	listed--;
}

static void delete_unlisted(struct zen_papi_control *control)
{
	zen_papi_sampling_stop(control, true);
	zen_set_delete(control->set);
	control->set = NULL;
}

static void delete_set(struct zen_papi_control *control)
{
	struct zen_critical saved;

	if (!control->set)
		return;
	zen_critical_enter(&saved);
	zen_process_lock();
	unlist(control);
	zen_process_unlock();
	delete_unlisted(control);
	zen_critical_leave(&saved);
}

/* PAPI 6.0 calls this before it has given missing callbacks their defaults. */
int zen_papi_init_thread(hwd_context_t *context)
{
	(void)context;
	return PAPI_OK;
}

/* Moves the controls of @context, or all if that is NULL, from @list to the front of *@taken. */
static void take(struct zen_papi_control **taken, struct zen_papi_control *list,
		 const hwd_context_t *context)
{
	while (list) {
		struct zen_papi_control *control = list;

		list = control->next;
		if (context && control->context != context)
			continue;
		unlist(control);
		control->next = *taken;
		*taken = control;
	}
}

int zen_papi_shutdown_thread(hwd_context_t *context)
{
	struct zen_papi_control *taken = NULL;
	struct zen_critical saved;

	if (!listed)
		return PAPI_OK;
	zen_critical_enter(&saved);
	zen_process_lock();
	if (context)
		take(&taken, *list_of(context), context);
	for (size_t i = 0; !context && i < ZEN_COUNT(controls); i++)
		take(&taken, controls[i], NULL);
	zen_process_unlock();
	for (; taken; taken = taken->next)
		delete_unlisted(taken);
	zen_critical_leave(&saved);
	return PAPI_OK;
}

int zen_papi_init_control_state(hwd_control_state_t *state)
{
	*(struct zen_papi_control *)state = (struct zen_papi_control){ .attached = -1 };
	return PAPI_OK;
}

/* There is nothing to allocate, but this is the one call that shows us every set's owner. */
int zen_papi_allocate_registers(EventSetInfo_t *esi)
{
	((struct zen_papi_control *)esi->ctl_state)->esi = esi;
	return PAPI_OK;
}

static const struct zen_request *request_of(const NativeInfo_t *native)
{
	const struct zen_coded_name *name = zen_code_find((unsigned)native->ni_event);

	return name ? &name->request : NULL;
}

/*
 * To remove an event, PAPI moves the last entry into the gap, without its ni_papi_code, and does
 * not map the positions again (papi_internal.c, remove_native_events()). So an entry keeps its
 * position for life, and its code is kept in ni_bits, which PAPI does move.
 */
int zen_papi_update_control_state(hwd_control_state_t *state, NativeInfo_t *native, int count,
				  hwd_context_t *context)
{
	const struct zen_request *request[ZEN_PAPI_MAX_EVENTS] = { 0 };
	struct zen_papi_control *control = state;
	int vacant = 0;

	(void)context;
	for (int i = 0; i < count; i++) {
		if (native[i].ni_position < 0)
			continue;
		request[native[i].ni_position] = request_of(&native[i]);
		memcpy(&native[i].ni_papi_code, native[i].ni_bits, sizeof(int));
	}
	for (int i = 0; i < count; i++) {
		if (native[i].ni_position >= 0)
			continue;
		while (request[vacant])
			vacant++;
		request[vacant] = request_of(&native[i]);
		if (!request[vacant])
			return PAPI_ENOEVNT;
		native[i].ni_position = vacant;
		memcpy(native[i].ni_bits, &native[i].ni_papi_code, sizeof(int));
	}

	/* PAPI also calls this, with nothing changed, whenever a thread changes sets. */
	if (memcmp(request, control->request, sizeof(request)) != 0) {
		delete_set(control);
		memcpy(control->request, request, sizeof(request));
	}
	return PAPI_OK;
}

static int attach(struct zen_papi_control *control, unsigned cpu)
{
	const struct zen_machine *machine = zen_papi_machine();
	struct zen_error err;

	if (!machine)
		return PAPI_ECMP_DISABLED;
	if (cpu >= ZEN_BITMAP_BITS || !zen_topology_place(&machine->topology, (int)cpu)) {
		zen_error_set(&err, ZEN_EQUALIFIER, "CPU %u is offline, or does not exist", cpu);
		zen_papi_fail("PAPI_CPU_ATTACH", &err);
		return PAPI_EINVAL;
	}
	control->attached = (int)cpu;
	return PAPI_OK;
}

int zen_papi_ctl(hwd_context_t *context, int code, _papi_int_option_t *option)
{
	(void)context;
	switch (code) {
	case PAPI_CPU_ATTACH:
		return attach(option->cpu.ESI->ctl_state, option->cpu.cpu_num);
	case PAPI_DOMAIN:
	case PAPI_GRANUL:
	case PAPI_INHERIT:
	case PAPI_MULTIPLEX:
		return PAPI_OK;
	default:
		return PAPI_ENOSUPP;
	}
}

int zen_papi_set_domain(hwd_control_state_t *state, int domain)
{
	(void)state;
	(void)domain;
	return PAPI_OK;
}

static enum zen_status start(struct zen_papi_control *control, hwd_context_t *context,
			     const struct zen_critical *outside, struct zen_error *err)
{
	size_t count = ZEN_PAPI_MAX_EVENTS;
	enum zen_status status;

	if (!control->set) {
		while (count && !control->request[count - 1])
			count--;
		if (!count)
			return ZEN_OK;
		control->set = zen_set_new(zen_papi_machine(), control->request, count);
		if (!control->set)
			return zen_fail_nomem(err);
		enlist(control, context);
	}

	/* A handler that jumps out of PAPI_start or PAPI_stop can leave the set running. */
	zen_papi_sampling_stop(control, true);
	zen_set_stop(control->set);

	status = zen_set_start(control->set, control->attached, err);
	zen_set_expect_blocked(control->set, &outside->signals);
	if (!status)
		status = zen_papi_sampling_start(control, outside, err);
	if (status)
		delete_set(control);
	else
		zen_say_causes(zen_set_causes(control->set), zen_set_remedies(control->set));
	return status;
}

int zen_papi_start(hwd_context_t *context, hwd_control_state_t *state)
{
	struct zen_critical saved;
	struct zen_error err;
	int code;

	zen_critical_enter(&saved);
	code = start(state, context, &saved, &err) ? zen_papi_fail("PAPI_start", &err) : PAPI_OK;
	zen_critical_leave(&saved);
	return code;
}

/*
 * In the next three, a set that was abandoned has no counters left, and keeps its last values. A
 * handler that runs as a read ends may delete the set, so nothing is taken from it afterwards.
 */

int zen_papi_read(hwd_context_t *context, hwd_control_state_t *state, long long **values, int flags)
{
	struct zen_papi_control *control = state;

	(void)context;
	(void)flags;
	*values = control->value;
	if (control->set) {
		unsigned remedies = zen_set_remedies(control->set);

		zen_say_causes(zen_set_read(control->set, control->value), remedies);
	}
	return PAPI_OK;
}

int zen_papi_reset(hwd_context_t *context, hwd_control_state_t *state)
{
	struct zen_papi_control *control = state;

	(void)context;
	if (control->set) {
		unsigned remedies = zen_set_remedies(control->set);

		zen_say_causes(zen_set_reset(control->set), remedies);
	}
	return PAPI_OK;
}

/* PAPI_stop has already read the set, but gives the caller those values only after this. */
int zen_papi_stop(hwd_context_t *context, hwd_control_state_t *state)
{
	struct zen_papi_control *control = state;
	struct zen_critical saved;

	if (!control->set)
		return PAPI_OK;
	zen_critical_enter(&saved);
	zen_papi_sampling_stop(control, false);
	if (zen_set_stop(control->set))
		_papi_hwi_read(context, control->esi, control->esi->sw_stop);
	zen_say_causes(zen_set_causes(control->set), zen_set_remedies(control->set));
	zen_critical_leave(&saved);
	return PAPI_OK;
}
