/* SPDX-License-Identifier: BSD-3-Clause */
/* Scores the core's estimates and their bounds against the fake kernel's known traffic. */
#ifndef FAKE_SCORE_H
#define FAKE_SCORE_H

#include "counting/set.h"
#include "traffic.h"

/* A running set of one or two fabric events. Any failure ends the program. */
struct counted {
	struct zen_machine *machine;
	struct zen_request requests[2];
	struct zen_set *set;
};

void counted_boot(struct counted *counted, const char *machine);

/* Starts a new set in place of the last. @beside may be NULL. */
void counted_start(struct counted *counted, const char *event, const char *beside);
void counted_end(struct counted *counted);

/* Reads the set, and returns the first event's value. */
struct zen_value counted_read(struct counted *counted);

/* Regions of bursty traffic. Each run is a new set with its own seed. */
struct trial {
	const struct traffic_spread *spread;
	uint64_t region_ns;
	uint64_t gap_ns;	    /* between regions; up to two time slices are added at random */
	uint64_t from_ns, until_ns; /* the part of each run in which there are regions */
	int regions;		    /* at least so many, in whole runs */
};

/* Means over the regions, in percent. */
struct score {
	double error;	 /* absolute, of the truth */
	double coverage; /* of the regions, whose truth is within the bounds */
	double width;	 /* half the distance between the bounds, of the truth */
};

struct score score_of(const struct trial *trial);

#endif
