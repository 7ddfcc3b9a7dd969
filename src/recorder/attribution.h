/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Divides what the node's counters gained between two reads among the regions that threads were
 * in. It is arithmetic alone: the collector calls it, and the preloaded library does not have it.
 */
#ifndef ZEN_RECORDER_ATTRIBUTION_H
#define ZEN_RECORDER_ATTRIBUTION_H

#include "recorder/table.h"

#define MAX_TRAFFIC_EVENTS 24

/* A stay shorter than this part of an interval only widens the bounds of the regions beside it. */
#define BRIEF_STAY 0.001

/* No core moves more in a nanosecond: two cache lines, or two of anything else. */
#define MOST_EVENTS_PER_NS 2
#define MOST_BYTES_PER_NS (64 * MOST_EVENTS_PER_NS)

enum traffic_kind {
	TRAFFIC_READ_BYTES, /* all of the node's, which the threads' own reads are part of */
	TRAFFIC_OTHER_BYTES,
	TRAFFIC_EVENTS,
};

/* What one node-wide event gained. */
struct node_delta {
	double value, low, high;
	double enabled_ns, running_ns;
	unsigned causes;
};

/* One thread's stay in one path, less the paths inside it. */
struct thread_delta {
	uint32_t path;
	bool sole; /* the thread was nowhere else */
	double ns;
	double cpu_ns; /* above 0 if the thread ran at all */
	double own_bytes;
};

struct interval {
	struct interval *next;
	double ns, stopped_ns;
	bool has_own;	 /* the own reads of all threads that ran are known */
	bool others_ran; /* other programs kept CPUs busy */
	bool unseen_ran; /* so did a part of the job that is not recorded */
	struct node_delta *node;
	struct thread_delta *threads;
	size_t nr_threads;
};

/* One event in one path. */
struct traffic {
	struct traffic_sums {
		double value, low, exact;
		double shared; /* of @value, what own reads told apart from other programs' */
		double bound;  /* and what may be theirs */
	} self, total;

	/* These include the paths inside. */
	double high, enabled_ns, running_ns;
	unsigned causes;

	double calibration; /* in its exact intervals, of which older ones count for less */
};

struct attributed {
	double calibration_cpu_ns, calibration_own_bytes;
	uint64_t present, around; /* the last interval that it was in, or around another path in */
	struct traffic events[];
};

struct attribution {
	const struct table *table; /* for the paths' parents */
	size_t nr_events;
	enum traffic_kind kinds[MAX_TRAFFIC_EVENTS];

	uint64_t nr_intervals;
	double rates[MAX_TRAFFIC_EVENTS];	   /* the job's, a nanosecond, when it last ran */
	double unclaimed_reads;			   /* the node's, less the job's */
	double left_to_others[MAX_TRAFFIC_EVENTS]; /* by the own reads, while others ran */
	bool own_reads_seen;
	struct attributed *paths[NR_PATH_IDS]; /* NULL until a thread has been there */
};

/* Adds a list of intervals that followed one another. Each is divided with the help of them all. */
void attribution_add(struct attribution *attribution, const struct interval *intervals);

/* Brings every path's totals up to date. */
void attribution_add_up(struct attribution *attribution);

void attribution_free(struct attribution *attribution);

#endif
