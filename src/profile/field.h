/* SPDX-License-Identifier: BSD-3-Clause */
/* The figures of a row: the one table that every writer walks. docs/profiling.md defines them. */
#ifndef ZEN_PROFILE_FIELD_H
#define ZEN_PROFILE_FIELD_H

#include "profile/profile.h"

/* In the order of the JSON and CSV. */
enum field {
	FIELD_CALLS,
	FIELD_RANKS,
	FIELD_SECONDS,
	FIELD_DRAM_READ_BYTES,
	FIELD_DRAM_WRITE_BYTES,
	FIELD_DRAM_BYTES,
	FIELD_DRAM_GB_PER_S,
	FIELD_L3_ACCESSES,
	FIELD_L3_MISSES,
	FIELD_L3_MISS_RATIO,
	FIELD_OWN_READ_BYTES,
	FIELD_OWN_L3_MISSES,
	FIELD_FLOPS,
	FIELD_FLOPS_PER_BYTE,
	FIELD_PERCENT_OF_PEAK,
	FIELD_MEASURED,
	FIELD_DRAM_READ_GB_PER_S,
	FIELD_DRAM_WRITE_GB_PER_S,
	FIELD_DRAM_BYTES_LOW, /* in CSV, this and the rest follow the notes and the other events */
	FIELD_DRAM_BYTES_HIGH,
	FIELD_SELF_SECONDS,
	FIELD_SELF_DRAM_BYTES,
	FIELD_PERCENT_OF_RUN,
	FIELD_GFLOP_PER_S,
	FIELD_SECONDS_MIN,
	FIELD_SECONDS_MEAN,
	FIELD_SLOWEST_RANK,
	FIELD_EXACT,
	FIELD_DRAM_LOCAL_BYTES,
	FIELD_DRAM_REMOTE_BYTES,
	FIELD_DRAM_REMOTE_RATIO,
	NR_FIELDS,
};

#define FIRST_LATE_FIELD FIELD_DRAM_BYTES_LOW

struct field_info {
	const char *name;	  /* in JSON and CSV */
	const char *title, *unit; /* a table's two lines of heading */
	double scale;		  /* from the field to that unit; 0 to show it as an integer */
	bool whole;		  /* it is a count, and has no fraction */
	unsigned events;	  /* that it rests on: a bit for each quantity */
};

extern const struct field_info fields[NR_FIELDS];

/* NAN if it is not known. A report's profile must have been through profile_finish(). */
long double field_value(const struct profile *profile, const struct row *row, enum field field);

/* Whether all that @field rests on was counted in some row. */
bool field_is_counted(const struct profile *profile, enum field field);

/* Whether an event is unconfirmed, only approximates its quantity, or is of part of the node. */
bool event_is_qualified(const struct event *event);

/* Whether an event behind @field is so; and whether one is unconfirmed. */
bool field_is_qualified(const struct profile *profile, enum field field);
bool field_is_unconfirmed(const struct profile *profile, enum field field);

#endif
