/* SPDX-License-Identifier: BSD-3-Clause */
/* Counts events socket by socket into two profiles: since the start, and since the read before. */
#ifndef ZEN_JOB_METER_H
#define ZEN_JOB_METER_H

#include "counting/set.h"
#include "profile/profile.h"

struct meter {
	struct profile *total, *interval;
	uint64_t began; /* by zen_now() */
	bool stopped;	/* see meter_set_stopped() */

	const struct zen_machine *machine;
	size_t nr_events, nr_sockets;
	struct cell *cells; /* for each event: one for each socket, then one for all of its scope */
	struct zen_set *set;
	struct zen_value *values; /* for each cell, as of @read_at */
	uint64_t read_at, skipped_ns;
	bool cut; /* more was skipped than the stops */
};

/*
 * Makes a meter for @count names, whether or not they can be counted. They are the profiles' events
 * from NR_QUANTITIES on. One with a scope of its own is not counted in the sockets' rows.
 */
struct meter *meter_new(const struct zen_machine *machine, const char *const *name, size_t count);
void meter_delete(struct meter *meter);

/* Why no part of the name at @index can be counted; or NULL if some can. */
const struct zen_error *meter_fault(const struct meter *meter, size_t index);

/* Starts all that can be counted, or none. */
enum zen_status meter_start(struct meter *meter, struct zen_error *err);

/* Ends an interval, and brings the profiles up to date. */
void meter_read(struct meter *meter);

/*
 * Leaves out the time and the traffic in which a command is stopped. If a stop began unseen, as
 * @since tells, all since the last read is left out, and the totals have the flag "cut".
 */
void meter_set_stopped(struct meter *meter, bool stopped, uint64_t since);

/* The count of the name at @index, over all of its scope, in one of a meter's profiles. */
static inline const struct count *meter_count(const struct profile *profile, size_t index)
{
	return row_count(profile->total, NR_QUANTITIES + (int)index);
}

#endif
