/* SPDX-License-Identifier: BSD-3-Clause */
/* run's part in counting functions: each collector starts a symbol server, which its ranks join. */
#ifndef ZEN_JOB_FUNCTIONS_H
#define ZEN_JOB_FUNCTIONS_H

#include <stdint.h>

#include "symbols/selection.h"
#include "job/directory.h"

/* The recorder, with all that traps need. It is in libdir. */
#define FUNCTIONS_LIBRARY "papi-amd-uncore/functions/libpapi_amd_uncore.so"

/*
 * For the collector, before it has threads or counters. The server keeps none of the descriptors
 * @listener and @directory's, and dies with the caller.
 */
void functions_start_server(const struct selection *selection, const struct directory *directory,
			    int listener);
void functions_stop_server(void);

/* The CPU time that it has had, or 0 if there is none. */
uint64_t functions_server_cpu_ns(void);

/*
 * For a rank, before it makes the command's process. Returns a connection, and has set the
 * environment; or -1 if no function is to be counted, with the reason, if any, in @warnings.
 */
int functions_join(const struct selection *selection, const struct directory *directory,
		   json_t *warnings);

/* After the command has ended: closes @connection, and adds the server's warnings. */
void functions_leave(int connection, json_t *warnings);

#endif
