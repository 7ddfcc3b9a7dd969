// SPDX-License-Identifier: BSD-3-Clause
/*
 * PAPI's software overflow calls the handler at most once a tick and drops the rest, and its one
 * timer ends when any thread stops. So we claim hardware interrupts, and sample on a timer of our
 * own. That serves PAPI_OVERFLOW_FORCE_SW too: PAPI's timer then runs beside ours and does nothing.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "adapter.h"

#include "extras.h"

#include "../counting/process.h"
#include "../counting/warn.h"

/* hpcrun unwinds the stack in each call, so this is a few milliseconds' work. */
#define MAX_CALLS_PER_TICK 1024

/* PAPI keeps the thresholds, and we read them there. */
int zen_papi_set_overflow(EventSetInfo_t *esi, int index, int threshold)
{
	(void)esi;
	(void)index;
	(void)threshold;
	return PAPI_OK;
}

/* By its code, because overflow.EventIndex goes stale when an event is removed. */
static int position_of(const EventSetInfo_t *esi, int code)
{
	for (int i = 0; i < esi->NumberOfEvents; i++)
		if (esi->EventInfoArray[i].event_code == (unsigned)code)
			return esi->EventInfoArray[i].pos[0];
	return -1;
}

/* Moves @deadline past @total, and returns how many thresholds that took, up to the cap. */
static long long crossings(long long *deadline, long long total, int threshold)
{
	long long count = total < *deadline ? 0 : (total - *deadline) / threshold + 1;

	*deadline += count * threshold;
	if (count <= MAX_CALLS_PER_TICK)
		return count;
	zen_warn(ZEN_WARN_SAMPLES_DROPPED);
	return MAX_CALLS_PER_TICK;
}

/* Deadlines go by the totals, which a reset does not touch: TAU resets in every sample. */
static void on_tick(void *arg, void *ucontext)
{
	_papi_hwi_context_t ctx = { .ucontext = ucontext };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the program counter is a register */
	void *address = GET_OVERFLOW_ADDRESS(ctx);
	struct zen_papi_control *control = arg;
	EventSetInfo_t *esi = control->esi;
	long long total[ZEN_PAPI_MAX_EVENTS];

	zen_set_read_totals(control->set, total);
	for (int i = 0; i < esi->overflow.event_counter; i++) {
		int position = position_of(esi, esi->overflow.EventCode[i]);
		long long calls = position < 0
					  ? 0
					  : crossings(&esi->overflow.deadline[i], total[position],
						      esi->overflow.threshold[i]);

		/* The handler may stop the set. */
		for (; calls && control->timer; calls--) {
			if (esi->state & PAPI_PROFILING)
				_papi_hwi_dispatch_profile(esi, address, 0, i);
			else
				esi->overflow.handler(esi->EventSetIndex, address, 1LL << position,
						      ucontext);
		}
	}
}

enum zen_status zen_papi_sampling_start(struct zen_papi_control *control, struct zen_error *err)
{
	EventSetInfo_t *esi = control->esi;

	if (!(esi->state & PAPI_OVERFLOWING))
		return ZEN_OK;
	for (int i = 0; i < esi->overflow.event_counter; i++)
		esi->overflow.deadline[i] = esi->overflow.threshold[i];
	control->timer_epoch = zen_epoch;
	return zen_timer_start(&control->timer, on_tick, control, err);
}

void zen_papi_sampling_stop(struct zen_papi_control *control)
{
	if (control->timer && control->timer_epoch == zen_epoch)
		zen_timer_stop(control->timer);
	control->timer = NULL;
}

/*
 * A thread that sleeps gets no tick, as when main() waits for its workers. Without :once, they
 * sample the same counts; with it, nobody does. Over a tenth of the count is worth a line.
 */
void zen_papi_sampling_finish(struct zen_papi_control *control)
{
	bool sampled = control->timer && control->timer_epoch == zen_epoch;
	const EventSetInfo_t *esi = control->esi;
	long long total[ZEN_PAPI_MAX_EVENTS];

	zen_papi_sampling_stop(control);
	for (int i = 0; sampled && i < esi->overflow.event_counter; i++) {
		int position = position_of(esi, esi->overflow.EventCode[i]);

		if (position < 0 || !control->request[position]->once)
			continue;
		zen_set_read_totals(control->set, total);
		if (total[position] - esi->overflow.deadline[i] > total[position] / 10)
			zen_warn(ZEN_WARN_OWNER_IDLE);
	}
}
