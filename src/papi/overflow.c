// SPDX-License-Identifier: BSD-3-Clause
/*
 * PAPI's software overflow calls the handler at most once a tick and drops the rest, and its one
 * timer ends when any thread stops. So we claim hardware interrupts, and sample on a timer of our
 * own. That serves PAPI_OVERFLOW_FORCE_SW too: PAPI's timer then runs beside ours.
 */
#include "papi/adapter.h"

#include <limits.h>

#include "extras.h"
#include "threads.h"

#include "papi/messages.h"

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

/*
 * PAPI gives its timer's signal to the first component that asks, so we pass it on to the others.
 */
void zen_papi_dispatch_timer(int number, hwd_siginfo_t *info, void *ucontext)
{
	const ThreadInfo_t *thread = _papi_hwi_lookup_thread(0);

	for (int i = 0; thread && _papi_hwd[i]; i++) {
		const EventSetInfo_t *esi = thread->running_eventset[i];

		if (esi && esi->state & PAPI_OVERFLOWING &&
		    !(esi->overflow.flags & PAPI_OVERFLOW_HARDWARE) &&
		    _papi_hwd[i]->dispatch_timer != zen_papi_dispatch_timer)
			_papi_hwd[i]->dispatch_timer(number, info, ucontext);
	}
}

/* By its code, because overflow.EventIndex goes stale when an event is removed. */
static int position_of(const EventSetInfo_t *esi, int sampled)
{
	for (int i = 0; i < esi->NumberOfEvents; i++)
		if (esi->EventInfoArray[i].event_code == (unsigned)esi->overflow.EventCode[sampled])
			return esi->EventInfoArray[i].pos[0];
	return -1;
}

/* The thresholds that event number @sampled has crossed, and no call has yet stood for. */
static long long owed(const EventSetInfo_t *esi, int sampled, const long long *total)
{
	long long deadline = esi->overflow.deadline[sampled];
	int position = position_of(esi, sampled);

	/* The next deadline must not overflow. */
	if (position < 0 || total[position] < deadline || total[position] > LLONG_MAX - INT_MAX)
		return 0;
	return (total[position] - deadline) / esi->overflow.threshold[sampled] + 1;
}

/* Returns false if the program's handler has stopped the set, which may then be gone. */
static bool take_sample(struct zen_tick *tick, int sampled)
{
	struct zen_papi_control *control = tick->timer->arg;
	EventSetInfo_t *esi = control->esi;
	_papi_hwi_context_t ctx = { .ucontext = tick->ucontext };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the program counter is a register */
	void *address = GET_OVERFLOW_ADDRESS(ctx);
	PAPI_overflow_handler_t handler = esi->overflow.handler;
	long long vector = 1LL << position_of(esi, sampled);
	int set = esi->EventSetIndex;

	for (int i = 0; esi->state & PAPI_PROFILING && i < esi->profile.event_counter; i++) {
		if (esi->profile.EventCode[i] == esi->overflow.EventCode[sampled]) {
			_papi_hwi_dispatch_profile(esi, address, 0, i);
			return true;
		}
	}
	zen_tick_pause(tick);
	handler(set, address, vector, tick->ucontext);
	return zen_tick_resume(tick);
}

/*
 * Deadlines go by the totals, which a reset does not touch: TAU resets in every sample. They move
 * call by call, so that a handler which jumps out leaves the other calls to the next tick.
 */
static void on_tick(struct zen_tick *tick)
{
	struct zen_papi_control *control = tick->timer->arg;
	EventSetInfo_t *esi = control->esi;
	long long total[ZEN_PAPI_MAX_EVENTS];

	zen_say_causes(zen_set_read_totals(control->set, total), zen_set_remedies(control->set));
	for (int i = 0; i < esi->overflow.event_counter; i++) {
		long long calls = owed(esi, i, total), threshold = esi->overflow.threshold[i];

		if (calls > MAX_CALLS_PER_TICK) {
			zen_say_causes(ZEN_SAMPLES_DROPPED, 0);
			esi->overflow.deadline[i] += (calls - MAX_CALLS_PER_TICK) * threshold;
			calls = MAX_CALLS_PER_TICK;
		}
		while (calls--) {
			esi->overflow.deadline[i] += threshold;
			control->calls_left = calls;
			if (!take_sample(tick, i))
				return;
		}
	}
}

/*
 * What came after the last tick has no place in the program to be charged to. But a handler that
 * stops its own set has asked for no more calls.
 */
static void report_owed(const struct zen_papi_control *control)
{
	const EventSetInfo_t *esi = control->esi;
	long long total[ZEN_PAPI_MAX_EVENTS];

	zen_set_read_totals(control->set, total);
	for (int i = 0; i < esi->overflow.event_counter; i++) {
		long long taken = esi->overflow.deadline[i] / esi->overflow.threshold[i] - 1;

		if (owed(esi, i, total) > 1 + taken / 9 + control->calls_left)
			zen_say_causes(ZEN_SAMPLES_OWED, 0);
	}
}

enum zen_status zen_papi_sampling_start(struct zen_papi_control *control,
					const struct zen_critical *outside, struct zen_error *err)
{
	EventSetInfo_t *esi = control->esi;

	if (!(esi->state & PAPI_OVERFLOWING))
		return ZEN_OK;
	for (int i = 0; i < esi->overflow.event_counter; i++)
		esi->overflow.deadline[i] = esi->overflow.threshold[i];
	return zen_timer_start(&control->timer, on_tick, control, &outside->signals, err);
}

void zen_papi_sampling_stop(struct zen_papi_control *control, bool abandoned)
{
	if (zen_timer_stop(&control->timer) && !abandoned)
		report_owed(control);
	control->calls_left = 0;
}
