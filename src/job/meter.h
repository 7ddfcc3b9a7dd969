/* SPDX-License-Identifier: BSD-3-Clause */
/* Counts events socket by socket, and knows for each value how much of it was measured. */
#ifndef ZEN_JOB_METER_H
#define ZEN_JOB_METER_H

#include "counting/set.h"
#include "aliases/lookup.h"
#include "profile/record.h"

/* One event in one scope. */
struct cell {
	struct zen_request request;
	struct zen_error fault; /* why it is not counted */
	bool counting;
};

struct row {
	char name[FULL_NAME_MAX];
	const struct zen_request *request; /* of some cell; NULL if none is counted */
	struct cell *socket; /* one for each; NULL if the name gives a scope of its own */
	struct cell all;     /* their sum, or that scope */
};

struct meter {
	const struct zen_machine *machine;
	int sockets;
	struct row *row;
	size_t rows;
	uint64_t began;		       /* by zen_now() */
	struct records records[SPANS]; /* one for each row, as of the last read */
	struct zen_set *set;
	struct zen_value *value; /* one for each cell */
};

/* Makes a stopped meter with a row for each of @count names, whether or not it can be counted. */
struct meter *meter_new(const struct zen_machine *machine, const char *const *name, size_t count);
void meter_delete(struct meter *meter);

/* Starts every cell that can be counted, or none. */
enum zen_status meter_start(struct meter *meter, struct zen_error *err);

/* Ends an interval, and brings the records up to date. */
void meter_read(struct meter *meter);

/* Reads -I's milliseconds between reads, and returns nanoseconds. Exits if they are wrong. */
uint64_t meter_parse_interval(char *text);

#endif
