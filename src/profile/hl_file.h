/* SPDX-License-Identifier: BSD-3-Clause */
/* PAPI_hl's rank_N.json, as PAPI writes it from 7.0 on. */
#ifndef ZEN_PROFILE_HL_FILE_H
#define ZEN_PROFILE_HL_FILE_H

#include <stdint.h>

#include "profile/input.h"

#define HL_MAX_BYTES (256 * MIB)
#define HL_MAX_EVENTS 256
#define HL_MAX_DEPTH 32 /* PAPI_hl's own stack holds 10 */

struct hl_event {
	const char *name;
	const char *component;
	bool delta; /* and not a last or a mean value, which cannot be added up */
};

/* One passage through a region. */
struct hl_call {
	const char *name;
	size_t parent;	/* an earlier call's index, if @depth is not 0 */
	unsigned depth; /* the calls around it */
	int64_t ns;
	const int64_t *counts; /* for each event */
};

struct hl_thread {
	struct hl_call *calls; /* in the order in which they began */
	size_t nr_calls;
	unsigned depth; /* of its deepest call */
	int64_t *counts;
};

struct hl_process {
	const char *processor; /* may be NULL */
	struct hl_event events[HL_MAX_EVENTS];
	size_t nr_events;
	struct hl_thread *threads;
	size_t nr_threads;
};

/*
 * Gives @take each whole process in @path, which lasts until @take returns. A file has several if
 * they had the same rank. Fails at the first that is not whole, or that @take refuses.
 */
bool hl_file_read(const char *path,
		  bool (*take)(const struct hl_process *process, void *context,
			       struct zen_error *why),
		  void *context, struct zen_error *err);

#endif
