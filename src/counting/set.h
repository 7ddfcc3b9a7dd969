/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Events that start, stop and are read together: all that the adapter and the tool need to count. A
 * set belongs to one thread at a time, and to that thread's signal handlers. No call is a
 * cancellation point, and no signal handler finds a set half changed.
 */
#ifndef ZEN_COUNTING_SET_H
#define ZEN_COUNTING_SET_H

#include <signal.h>

#include "events/request.h"
#include "counting/cause.h"

struct zen_set;

/*
 * All that is known of one event since the start, whatever was reset.
 *
 * @low and @high bound the error of multiplexing, and equal @count if nothing was estimated. Like
 * @count they are sums over the intervals between reads. So the span between any two reads has the
 * differences of the three as its value and bounds, and the bounds of several spans add up.
 */
struct zen_value {
	long long count;	    /* or the time, if the request has :time */
	long long low, high;	    /* low <= count <= high, in every interval */
	long long enabled, running; /* nanoseconds, as a mean over its counters */
	unsigned causes;	    /* no_turn, nothing_seen and lopsided can pass */
	unsigned recent_causes;	    /* about the interval since the read before */
};

/*
 * Makes a stopped set, and opens nothing. A NULL request leaves a gap, which reads as 0. The
 * machine and the requests must outlive the set; the array need not. Returns NULL if memory is
 * short.
 */
struct zen_set *zen_set_new(const struct zen_machine *machine,
			    const struct zen_request *const *requests, size_t nr);

/* Stops and frees it. Takes NULL. */
void zen_set_delete(struct zen_set *set);

/*
 * Starts a stopped set from 0, all of it or none. Events with no scope of their own count the
 * domain of CPU @attached, or the whole node if that is -1.
 */
enum zen_status zen_set_start(struct zen_set *set, int attached, struct zen_error *err);

/*
 * A read with more signals blocked than at the start is taken for a signal handler's. After a
 * start, this says which are @blocked in other reads, if that differs; NULL for all of them.
 */
void zen_set_expect_blocked(struct zen_set *set, const sigset_t *blocked);

/*
 * Harmless on a stopped set. Its groups stay open, disabled, for the next start. Returns true if
 * the last read was behind, as :grain allows, and the values have now been brought up to date.
 */
bool zen_set_stop(struct zen_set *set);

/* The causes of all its events since the start, and the remedies that it does not yet follow. */
unsigned zen_set_causes(const struct zen_set *set);
unsigned zen_set_remedies(const struct zen_set *set);

/*
 * The rest cannot fail, and return zen_set_causes(). A stopped set keeps its last values. They are
 * safe in a signal handler, where they take no lock and allocate nothing. Elsewhere, in the thread
 * that started a multiplexed set, one of them may reschedule its channels, which takes as long as a
 * start: when some channels have counted nothing in a second of traffic, or cease to be such.
 */

/* Gives each event's value since the start or the last reset. Only this one heeds :grain. */
unsigned zen_set_read(struct zen_set *set, long long *value);

/* Counts from 0 again. Straight after zen_set_read() it reuses that read, and so loses nothing. */
unsigned zen_set_reset(struct zen_set *set);

/* Gives each event's value since the start, whatever was reset: alone, or with its health. */
unsigned zen_set_read_totals(struct zen_set *set, long long *total);
unsigned zen_set_read_values(struct zen_set *set, struct zen_value *value);

#endif
