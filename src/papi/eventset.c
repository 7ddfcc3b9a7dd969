// SPDX-License-Identifier: BSD-3-Clause
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "adapter.h"

#include <string.h>

#include "../counting/process.h"

/*
 * PAPI_shutdown and PAPI_unregister_thread can abandon a set with no word to its component. Its
 * control state is then never freed, so it is safe to keep on a list.
 */
static struct zen_papi_control *controls;

static void enlist(struct zen_papi_control *control)
{
	zen_lock();
	control->next = controls;
	control->link = &controls;
	if (controls)
		controls->link = &control->next;
	controls = control;
	zen_unlock();
}

static void delete_set(struct zen_papi_control *control)
{
	if (!control->set)
		return;
	zen_lock();
	*control->link = control->next;
	if (control->next)
		control->next->link = control->link;
	zen_unlock();

	zen_papi_sampling_stop(control, true);
	zen_set_delete(control->set);
	control->set = NULL;
}

/* PAPI 6.0 calls this before it has given missing callbacks their defaults. */
int zen_papi_init_thread(hwd_context_t *context)
{
	(void)context;
	return PAPI_OK;
}

int zen_papi_shutdown_thread(hwd_context_t *context)
{
	for (;;) {
		struct zen_papi_control *control;

		zen_lock();
		control = controls;
		while (control && context && control->context != context)
			control = control->next;
		zen_unlock();
		if (!control)
			return PAPI_OK;
		delete_set(control);
	}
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
		request[native[i].ni_position] = zen_papi_request((unsigned)native[i].ni_event);
		memcpy(&native[i].ni_papi_code, native[i].ni_bits, sizeof(int));
	}
	for (int i = 0; i < count; i++) {
		if (native[i].ni_position >= 0)
			continue;
		while (request[vacant])
			vacant++;
		request[vacant] = zen_papi_request((unsigned)native[i].ni_event);
		if (!request[vacant])
			return PAPI_ENOEVNT;
		native[i].ni_position = vacant;
		memcpy(native[i].ni_bits, &native[i].ni_papi_code, sizeof(int));
	}

	/* PAPI also calls this, with nothing changed, whenever a thread turns to another set. */
	if (memcmp(request, control->request, sizeof(request)) != 0) {
		delete_set(control);
		memcpy(control->request, request, sizeof(request));
	}
	return PAPI_OK;
}

static int attach(struct zen_papi_control *control, unsigned cpu)
{
	struct zen_error err;

	if (cpu >= ZEN_BITMAP_BITS ||
	    !zen_topology_place(&zen_papi_machine()->topology, (int)cpu)) {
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
			     struct zen_error *err)
{
	size_t count = ZEN_PAPI_MAX_EVENTS;
	enum zen_status status;

	if (!control->set) {
		while (count && !control->request[count - 1])
			count--;
		control->set = zen_set_new(zen_papi_machine(), control->request, count);
		if (!control->set)
			return zen_fail_nomem(err);
		control->context = context;
		enlist(control);
	}
	status = zen_set_start(control->set, control->attached, err);
	if (!status)
		status = zen_papi_sampling_start(control, err);
	if (status)
		delete_set(control);
	return status;
}

int zen_papi_start(hwd_context_t *context, hwd_control_state_t *state)
{
	struct zen_error err;

	return start(state, context, &err) ? zen_papi_fail("PAPI_start", &err) : PAPI_OK;
}

/* In the next three, a set that was abandoned has no counters left, and keeps its last values. */

int zen_papi_read(hwd_context_t *context, hwd_control_state_t *state, long long **values, int flags)
{
	struct zen_papi_control *control = state;

	(void)context;
	(void)flags;
	if (control->set)
		zen_set_read(control->set, control->value);
	*values = control->value;
	return PAPI_OK;
}

int zen_papi_reset(hwd_context_t *context, hwd_control_state_t *state)
{
	struct zen_papi_control *control = state;

	(void)context;
	if (control->set)
		zen_set_reset(control->set);
	return PAPI_OK;
}

int zen_papi_stop(hwd_context_t *context, hwd_control_state_t *state)
{
	struct zen_papi_control *control = state;

	(void)context;
	zen_papi_sampling_stop(control, false);
	if (control->set)
		zen_set_stop(control->set);
	return PAPI_OK;
}
