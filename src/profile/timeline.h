/* SPDX-License-Identifier: BSD-3-Clause */
/* A node's timeline in a run directory: its totals, and a trace short enough to draw. */
#ifndef ZEN_PROFILE_TIMELINE_H
#define ZEN_PROFILE_TIMELINE_H

#include "counting/cause.h"
#include "profile/input.h"
#include "profile/sheet.h"

/* These are about the counters, and so hold for any count of them. The rest are about one span. */
#define LASTING_CAUSES                                                                           \
	(ZEN_LOPSIDED | ZEN_STARVED | ZEN_FROZEN | ZEN_SATURATED | ZEN_WRAPPED | ZEN_BACKWARDS | \
	 ZEN_BLANK | ZEN_DISPUTED)

struct timeline {
	struct timeline *next; /* on its node */
	char *host, *boot_id;  /* NULL if not even its start can be read */
	long double start_ns;
	bool whole; /* every line could be read */
	bool ended;
	double seconds;
	struct sum sum[SLOTS]; /* with no rates */
	struct trace *trace;   /* NULL if it has no DRAM traffic */
};

/* Reads @path into at most @points points, an even number. Notes in @sheet what is wrong with it.
 */
void timeline_read(struct timeline *timeline, struct sheet *sheet, const char *path, size_t points);
void timeline_free(struct timeline *timeline);

#endif
