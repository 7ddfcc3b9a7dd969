/* SPDX-License-Identifier: BSD-3-Clause */
/* A rank's own record in a run directory. */
#ifndef ZEN_PROFILE_RUN_RANK_H
#define ZEN_PROFILE_RUN_RANK_H

#include "profile/tally.h"

#define OWN_SLOTS (SLOT_THREAD_NS - SLOT_OWN_READ)

struct run_rank {
	struct run_rank *next; /* on its node */
	const char *directory;
	char *host, *boot_id; /* NULL if its record cannot be read */
	json_t *described;    /* its events */
	bool wraps_launcher;
	bool ended;
	int status;
	long double start_ns;
	struct rank_usage usage;
	struct sum own[OWN_SLOTS]; /* from SLOT_OWN_READ on, over all of its threads */
	struct paths files;	   /* PAPI_hl's */
};

/* Reads the rank in @directory, and notes in @sheet what is wrong. @before may be NULL. */
void run_rank_read(struct run_rank *rank, struct sheet *sheet, const char *directory,
		   const struct run_rank *before);
void run_rank_free(struct run_rank *rank);

#endif
