/* SPDX-License-Identifier: BSD-3-Clause */
/* What the renderers take: plain values, which a live count or a file can fill. */
#ifndef ZEN_PROFILE_RECORD_H
#define ZEN_PROFILE_RECORD_H

#include "counting/cause.h"
#include "events/describe.h"

enum span {
	SPAN_INTERVAL, /* between two reads */
	SPAN_TOTAL,    /* from the start to the last read */
	SPANS,
};

/* One event's value in one scope. */
struct amount {
	const char *missing; /* why there is no value; or NULL */
	long long value;
	long long enabled, running; /* nanoseconds, as for :time */
	unsigned causes;	    /* a mask of enum zen_cause */
};

/* One event. Whoever fills it owns what it points to. */
struct record {
	const char *name;   /* as PAPI takes it */
	const char *label;  /* the same, without the component where that is clear */
	const char *source; /* the kind of PMU; NULL if it was not counted, and so has no unit */
	enum zen_unit unit;
	const char *unconfirmed[ZEN_MAX_UNCONFIRMED + 1]; /* the reasons, and then NULL */
	struct amount *socket; /* one for each; NULL if the name gives a scope of its own */
	struct amount all;     /* their sum, or that scope */
};

/* Some events, over one span of time. */
struct records {
	enum span span;
	uint64_t start_ns, elapsed_ns; /* the first is from the start of counting */
	int sockets;
	struct record *record;
	size_t count;
	unsigned remedies; /* for their doubts: a mask of enum zen_remedy */
};

/* "interval" or "total". */
const char *span_name(enum span span);

/* Per second. @amount must not be missing. */
double amount_rate(const struct amount *amount);

/* The part that was measured and not estimated, from 0 to 1. */
double amount_share(const struct amount *amount);

/* @record's amount on @socket, or over all for ZEN_ALL. NULL if it has none, or is NULL. */
const struct amount *record_amount(const struct record *record, int socket);

/* The name of @record's unit, or NULL if it has none. */
const char *record_unit(const struct record *record);

/* The reasons as one text, in @buf, with "Unconfirmed: " before each; or NULL if there is none. */
#define RECORD_TEXT 2048
const char *record_unconfirmed(const struct record *record, char buf[RECORD_TEXT]);

/* Those of @causes that are a reason to distrust a value, and do not follow from another. */
unsigned causes_to_tell(unsigned causes);

/* The names of @causes, with a space between them, in @buf. */
const char *cause_names(unsigned causes, char buf[RECORD_TEXT]);

#endif
