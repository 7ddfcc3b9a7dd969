/* SPDX-License-Identifier: BSD-3-Clause */
/* What the events in a process's file mean: which slot each adds to, and who else counts it. */
#ifndef ZEN_PROFILE_RECIPE_H
#define ZEN_PROFILE_RECIPE_H

#include "profile/hl_file.h"
#include "profile/sheet.h"

enum sharing {
	SHARING_NONE,	/* not counted */
	SHARING_THREAD, /* each thread counts its own */
	SHARING_ONCE,	/* a node's count, in the threads that own it, and 0 in the others */
	SHARING_NODE,	/* every thread sees all of its node's count */
	SHARING_LOCAL,	/* every thread sees some part of it, and we cannot tell which */
};

#define NO_EVENT (-1)

struct term {
	enum slot slot;
	double weight;
	int event, enabled, running; /* indexes in the process; the :time events may be NO_EVENT */
};

struct recipe {
	struct term term[HL_MAX_EVENTS];
	size_t terms;
	enum sharing sharing[SLOTS];
	bool timed[SLOTS]; /* each of its terms has both :time events */
	uint64_t of_l3;	   /* a bit for each slot that amd_l3 counts */
};

/*
 * Works out @process's recipe: from @described, the array of events that `run` recorded, and for
 * the rest from their names. @described may be NULL. Notes in @sheet what cannot be used.
 */
void recipe_make(struct recipe *recipe, struct sheet *sheet, const struct hl_process *process,
		 const json_t *described);

/* The slot of an @event that `run` described, or SLOTS. Records what it says in the slot's series.
 */
enum slot recipe_describe(struct sheet *sheet, const json_t *event);

#endif
