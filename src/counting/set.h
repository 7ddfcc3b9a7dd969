/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Events that start, stop and are read together: all that the adapter and the tool need to count. A
 * set belongs to one thread at a time, and to that thread's signal handlers.
 */
#ifndef ZEN_SET_H
#define ZEN_SET_H

#include "../events/request.h"

struct zen_set;

/*
 * Makes a stopped set, and opens nothing. A NULL request leaves a gap, which reads as 0. The
 * machine and the requests must outlive the set; the array need not. Returns NULL if memory is
 * short.
 */
struct zen_set *zen_set_new(const struct zen_machine *machine,
			    const struct zen_request *const *request, size_t count);

/* Stops and frees it. Takes NULL. */
void zen_set_delete(struct zen_set *set);

/*
 * Starts a stopped set from 0, all of it or none. Events with no scope of their own count the
 * domain of CPU @attached, or the whole node if that is -1.
 */
enum zen_status zen_set_start(struct zen_set *set, int attached, struct zen_error *err);

/* Harmless on a stopped set. Its groups stay open, disabled, for the next start. */
void zen_set_stop(struct zen_set *set);

/*
 * The next three are for a running set. They cannot fail, take no lock and allocate nothing. One
 * that interrupts another on the same set works from the last published values.
 */

/* Gives each event's value since the start or the last reset. */
void zen_set_read(struct zen_set *set, long long *value);

/* Counts from 0 again. Straight after zen_set_read() it reuses that read, and so loses nothing. */
void zen_set_reset(struct zen_set *set);

/* Gives each event's value since the start, whatever was reset. */
void zen_set_read_totals(struct zen_set *set, long long *total);

/* Whether, at the last read, part of event @index had never had a turn, so its value is too low. */
bool zen_set_is_short(const struct zen_set *set, size_t index);

#endif
