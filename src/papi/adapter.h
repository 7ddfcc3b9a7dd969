/* SPDX-License-Identifier: BSD-3-Clause */
/* The one adapter behind both vectors: the callbacks, and the parts of a vector that they share. */
#ifndef ZEN_PAPI_ADAPTER_H
#define ZEN_PAPI_ADAPTER_H

#include "papi.h"
#include "papi_internal.h"
#include "papi_vector.h"

#include "counting/set.h"
#include "papi/shared_machine.h"
#include "papi/timer.h"

/*
 * Events in one set. PAPI allocates some 150 bytes for each in every set, used or not, and cannot
 * sample more than 64. This holds all of Genoa's DRAM events.
 */
#define ZEN_PAPI_MAX_EVENTS 48

/* Our part of an event set. The arrays are indexed by ni_position. */
struct zen_papi_control {
	const struct zen_request *request[ZEN_PAPI_MAX_EVENTS];
	long long value[ZEN_PAPI_MAX_EVENTS];
	struct zen_set *set; /* made by the first start, and deleted when the events change */
	int attached;	     /* a CPU, or -1 */
	EventSetInfo_t *esi;

	/* While there is a set: a list of those that a shutdown must not leave behind. */
	struct zen_papi_control *next, **link;
	hwd_context_t *context;

	struct zen_timer timer; /* runs while the set samples */
	long long calls_left;	/* of the tick whose call the program's handler is in; else 0 */
};

/* component.c: start-up and shutdown. */
int zen_papi_init(enum zen_component component, PAPI_component_info_t *info, int index);
int zen_papi_shutdown(enum zen_component component);

/*
 * PAPI may still ask a component that cannot count for an event. This returns why it cannot, or
 * NULL if it can; and with @settle, PAPI asks no more.
 */
const char *zen_papi_refusal(enum zen_component component, bool settle);

/* names.c */
int zen_papi_name_to_code(enum zen_component component, const char *text, unsigned *code);
int zen_papi_enum_events(enum zen_component component, unsigned *code, int modifier);
int zen_papi_code_to_name(unsigned code, char *name, int size);
int zen_papi_code_to_descr(unsigned code, char *text, int size);
int zen_papi_code_to_info(unsigned code, PAPI_event_info_t *info);

/* eventset.c */
int zen_papi_init_control_state(hwd_control_state_t *state);
int zen_papi_allocate_registers(EventSetInfo_t *esi);
int zen_papi_update_control_state(hwd_control_state_t *state, NativeInfo_t *native, int count,
				  hwd_context_t *context);
int zen_papi_ctl(hwd_context_t *context, int code, _papi_int_option_t *option);
int zen_papi_set_domain(hwd_control_state_t *state, int domain);
int zen_papi_start(hwd_context_t *context, hwd_control_state_t *state);
int zen_papi_read(hwd_context_t *context, hwd_control_state_t *state, long long **values,
		  int flags);
int zen_papi_reset(hwd_context_t *context, hwd_control_state_t *state);
int zen_papi_stop(hwd_context_t *context, hwd_control_state_t *state);

int zen_papi_init_thread(hwd_context_t *context);

/* Frees the sets of the thread or CPU that @context is for; every set, if that is NULL. */
int zen_papi_shutdown_thread(hwd_context_t *context);

/*
 * overflow.c: PAPI_overflow and PAPI_profil. Start and stop in a critical section, which for a
 * start is @outside. They do nothing if the set does not sample.
 */
int zen_papi_set_overflow(EventSetInfo_t *esi, int index, int threshold);
enum zen_status zen_papi_sampling_start(struct zen_papi_control *control,
					const struct zen_critical *outside, struct zen_error *err);
void zen_papi_sampling_stop(struct zen_papi_control *control, bool abandoned);
void zen_papi_dispatch_timer(int number, hwd_siginfo_t *info, void *ucontext);

/*
 * Every domain and granularity is accepted and changes nothing: tools set them on each event set,
 * and these counters see all that happens in theirs.
 */
#define ZEN_PAPI_INFO                                                                            \
	.version = "0.1.0", .num_cntrs = ZEN_PAPI_MAX_EVENTS,                                    \
	.num_mpx_cntrs = ZEN_PAPI_MAX_EVENTS, .default_domain = PAPI_DOM_ALL,                    \
	.available_domains = PAPI_DOM_ALL, .default_granularity = PAPI_GRN_SYS,                  \
	.available_granularities =                                                               \
		PAPI_GRN_THR | PAPI_GRN_PROC | PAPI_GRN_PROCG | PAPI_GRN_SYS | PAPI_GRN_SYS_CPU, \
	.hardware_intr = 1, .kernel_multiplex = 1, .cpu = 1, .inherit = 1, .cntr_umasks = 1

/* A context holds nothing, but its address tells threads apart. */
#define ZEN_PAPI_CALLBACKS                                                                         \
	.size = { .context = 1,                                                                    \
		  .control_state = sizeof(struct zen_papi_control),                                \
		  .reg_value = sizeof(int),                                                        \
		  .reg_alloc = 1 },                                                                \
	.ntv_code_to_name = zen_papi_code_to_name, .ntv_code_to_descr = zen_papi_code_to_descr,    \
	.ntv_code_to_info = zen_papi_code_to_info,                                                 \
	.init_control_state = zen_papi_init_control_state,                                         \
	.allocate_registers = zen_papi_allocate_registers,                                         \
	.update_control_state = zen_papi_update_control_state, .ctl = zen_papi_ctl,                \
	.set_domain = zen_papi_set_domain, .set_overflow = zen_papi_set_overflow,                  \
	.dispatch_timer = zen_papi_dispatch_timer, .start = zen_papi_start, .read = zen_papi_read, \
	.reset = zen_papi_reset, .stop = zen_papi_stop, .init_thread = zen_papi_init_thread,       \
	.shutdown_thread = zen_papi_shutdown_thread

#endif
