/* SPDX-License-Identifier: BSD-3-Clause */
/* A rank's side of collector.h: it finds its node's collector, or starts it. */
#ifndef ZEN_JOB_JOIN_H
#define ZEN_JOB_JOIN_H

#include "job/choice.h"
#include "job/directory.h"
#include "recorder/table.h"

struct join {
	int collector; /* the connection, or -1 */
	char route[16];
	char table[TABLE_ADDRESS_MAX]; /* for preload_prepare() */
};

/*
 * Returns when the timeline runs, with the node's events in @choice and the way to its counters in
 * this process's environment. Call it before this process has threads or counters. With no
 * collector to be had, it says in @choice that nothing is counted.
 */
void join_collector(struct join *join, struct choice *choice, const struct directory *directory,
		    const struct run_options *opts);

/* Tells the collector of this rank's @command: at first, and when it stops or continues. */
void join_tell(const struct join *join, pid_t command, bool stopped);

/* The node's last rank waits here for the node's files to be closed. Complains if some was lost. */
bool join_leave(struct join *join, const struct directory *directory);

#endif
