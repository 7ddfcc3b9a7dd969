/* SPDX-License-Identifier: BSD-3-Clause */
/* Counts DRAM events while known bytes are moved in one NUMA node, and judges what they counted. */
#ifndef ZEN_PROBE_DRAM_CHECK_H
#define ZEN_PROBE_DRAM_CHECK_H

#include "events/request.h"
#include "probe/traffic.h"

#define DRAM_CHECK_TOLERANCE 0.1 /* as a part of the bytes moved */

/* What happened while bytes were moved in one direction. */
struct sweep {
	double moved, ns;
	double counted; /* in the event's unit, less the idle traffic */
	double margin;	/* how far the idle traffic may have been from what was subtracted */
};

struct dram_check {
	struct zen_event event;
	enum zen_kind source;
	double expected[TRAFFIC_DIRECTIONS]; /* counted over moved: 1 or 0 */

	/* The results. */
	struct sweep sweep[TRAFFIC_DIRECTIONS];
	double share;		/* the lowest that was measured */
	struct zen_error fault; /* why it could not be run */
};

/* From best to worst. */
enum verdict {
	VERDICT_PASS,
	VERDICT_UNSURE, /* the other traffic was too uneven to subtract */
	VERDICT_UNTRIED,
	VERDICT_FAIL,
};

/* Whether no memory is one socket's alone, as in NPS0, so that a check must count on them all. */
bool dram_check_spans_sockets(const struct zen_topology *topology);

/*
 * Runs @count checks, @at_once at a time. Each counts on the socket of @cpu, while that reads and
 * then writes @size bytes of its own NUMA node over and over. Shows its progress on standard error.
 */
void dram_checks_run(struct dram_check *check, size_t count, size_t at_once,
		     const struct zen_machine *machine, int cpu, size_t size);

/* Counted over moved. The check must have run. */
double dram_check_ratio(const struct dram_check *check, enum direction direction);

/* The GB/s at which bytes were moved during @count checks; 0 if none was. */
double dram_checks_speed(const struct dram_check *check, size_t count, enum direction direction);

enum verdict dram_check_verdict(const struct dram_check *check);

#endif
