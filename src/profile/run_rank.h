/* SPDX-License-Identifier: BSD-3-Clause */
/* A rank's own record in a run directory. */
#ifndef ZEN_PROFILE_RUN_RANK_H
#define ZEN_PROFILE_RUN_RANK_H

#include "profile/hl_import.h"

/* The quantities from EVENT_OWN_READ on that a rank counts over all of its threads. */
#define NR_OWN_EVENTS (EVENT_THREAD_NS - EVENT_OWN_READ)

struct run_rank {
	struct run_rank *next; /* on its node */
	const char *directory;
	unsigned number;
	json_t *start; /* what is needed of that record; NULL if it cannot be read */
	bool wraps_launcher;
	bool ended;
	int status;
	long double start_ns; /* comparable within its node */
	double stopped_ns;
	unsigned threads_allowed; /* by OMP_NUM_THREADS, or else by its CPUs */
	struct rank_usage usage;
	struct count own[NR_OWN_EVENTS];
	struct paths files; /* PAPI_hl's */
};

/* Whose files to take. Unless run.json tells, the first start record that is read does. */
struct run_launch {
	char *id; /* or NULL */
	bool known;
	bool in_every_file; /* from version 2 on */
};

/* Reads the rank in @directory, and notes in @profile what is wrong. @before may be NULL. */
void run_rank_read(struct run_rank *rank, struct profile *profile, const char *directory,
		   struct run_launch *launch, const struct run_rank *before);
void run_rank_free(struct run_rank *rank);

/* Whether @record is of @launch. Notes that @path is left out if it is not. */
bool run_is_of_launch(struct profile *profile, const json_t *record, struct run_launch *launch,
		      const char *path);

/* When a start record was written, on the best clock that it has. */
long double run_start_ns(const json_t *record);

#endif
