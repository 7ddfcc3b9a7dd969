/* SPDX-License-Identifier: BSD-3-Clause */
/* A rank's side of collector.h: it finds its node's collector, or starts it. */
#ifndef ZEN_JOB_MEMBER_H
#define ZEN_JOB_MEMBER_H

#include "job/choice.h"
#include "job/directory.h"

struct member {
	int collector; /* the connection, or -1 */
	char route[16];
};

/*
 * Returns when the timeline runs, with the node's events in @choice and the way to its counters in
 * this process's environment. Call it before this process has threads or counters. With no
 * collector to be had, it chooses events with :once, and says in @choice that there is no timeline.
 */
void member_join(struct member *member, struct choice *choice, const struct directory *directory,
		 const struct launch *launch, const struct wish *wish);

/* The node's last rank waits here for the timeline to be closed. Complains if some was lost. */
bool member_leave(struct member *member, const struct directory *directory);

#endif
