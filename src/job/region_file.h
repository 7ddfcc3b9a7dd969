/* SPDX-License-Identifier: BSD-3-Clause */
/* A node's regions as the file that docs/formats.md describes. */
#ifndef ZEN_JOB_REGION_FILE_H
#define ZEN_JOB_REGION_FILE_H

#include "counting/set.h"
#include "recorder/attribution.h"
#include "job/region_sums.h"
#include "job/region_threads.h"
#include "job/threads.h"

/* The sums and the attribution have been added up. */
struct region_record {
	const char *launch;
	const json_t *events; /* the node's, the threads', and those that only the total has */
	const struct zen_value *values; /* of the node's, since the start */
	json_t *total_values;		/* of the last kind */
	const struct region_sums *sums;
	const struct attribution *attribution;
	const struct thread_plan *plan;
	const struct tracker *tracker;
	bool missed_threads;
	bool ended;
};

/* Returns the file's text, for the caller to free. */
char *region_file_text(const struct region_record *record, size_t *length);

/* Replaces @path, in the directory @at, all at once. Returns an errno. */
int region_file_write(int at, const char *path, const char *text, size_t length);

#endif
