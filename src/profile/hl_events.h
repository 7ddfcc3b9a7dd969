/* SPDX-License-Identifier: BSD-3-Clause */
/* What the events in a file of PAPI_hl's mean: what each adds to, and who else counts it. */
#ifndef ZEN_PROFILE_HL_EVENTS_H
#define ZEN_PROFILE_HL_EVENTS_H

#include "profile/hl_file.h"
#include "profile/profile.h"

/* Where a node's threads differ in this, the greatest holds. */
enum sharing {
	SHARING_NONE,	/* not counted */
	SHARING_THREAD, /* each thread counts its own */
	SHARING_ONCE,	/* a node's count, in the threads that own it, and 0 in the others */
	SHARING_NODE,	/* every thread sees all of its node's count */
	SHARING_LOCAL,	/* every thread sees some part of it, and we cannot tell which */
};

struct hl_events {
	struct hl_addend {
		int event; /* of the profile, which it adds to */
		double weight;
		int index, enabled, running; /* in the file; the :time events may be NO_EVENT */
	} addends[HL_MAX_EVENTS];
	size_t nr_addends;
	enum sharing sharing[MAX_REPORT_EVENTS];
};

/*
 * Works out @process's events: from @described, the array that `run` recorded, and for the rest
 * from their names. @described may be NULL. Notes in @profile what cannot be used.
 */
void hl_events_read(struct hl_events *events, struct profile *profile,
		    const struct hl_process *process, const json_t *described);

/* Turns @sums, one for each event of the file, into the @counts that have a sharing. */
void hl_events_count(const struct hl_events *events, const long double *sums,
		     struct count counts[MAX_REPORT_EVENTS]);

#endif
