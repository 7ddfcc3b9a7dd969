/* SPDX-License-Identifier: BSD-3-Clause */
/* How often a timeline takes a sample: seldom enough to cost little, and to keep its file small. */
#ifndef ZEN_JOB_SAMPLE_INTERVAL_H
#define ZEN_JOB_SAMPLE_INTERVAL_H

#include <stdbool.h>
#include <stdint.h>

/* Past this size a timeline has only its totals added. It is half of what report will read. */
#define TIMELINE_MOST_BYTES (UINT64_C(128) << 20)

struct sample_interval {
	uint64_t ns; /* the least */
	bool chosen; /* by the user */
	uint64_t samples;
	uint64_t double_at; /* the file's size */
	uint64_t cost;	    /* the mean CPU time of a sample */
};

/* @ns is the user's, or 0. */
struct sample_interval sample_interval_new(uint64_t ns);

/* The time to the next sample, after one that took @cost of CPU time and left a file of @size. */
uint64_t sample_interval_next(struct sample_interval *interval, uint64_t cost, uint64_t size);

#endif
