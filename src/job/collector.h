/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The collector: one process on each node of a run, which chooses the node-wide events, records
 * their timeline and, where no service answers, serves the ranks one set of counters.
 *
 * It is not a rank, because each rank must end when its command does: a launcher learns of a crash
 * in that way. A rank holds a connection to it, and it ends when the last of them does.
 */
#ifndef ZEN_JOB_COLLECTOR_H
#define ZEN_JOB_COLLECTOR_H

#include "job/choice.h"
#include "job/directory.h"

/*
 * Takes the calling process, a fresh fork, from its rank, and serves those that connect to
 * @listener. Each is sent {"route", "service", "table", "events", "left_out"} in one packet, and
 * sends a struct rank_state now and then. When it leaves it is sent an int: 0, or for the last the
 * errno of the node's writes.
 */
_Noreturn void collector_main(int listener, const char *address, const struct directory *directory,
			      const struct run_options *opts);

#endif
