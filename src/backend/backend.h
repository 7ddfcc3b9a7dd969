/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Where groups come from: the service where it answers, and otherwise this process's own
 * perf_event_open. Nothing above this file needs to know which. The process's lock guards it all.
 */
#ifndef ZEN_BACKEND_BACKEND_H
#define ZEN_BACKEND_BACKEND_H

#include "machine/machine.h"

/* A connection to the service. It lasts as long as any group that came through it. */
struct zen_link;

/* All zero is ready for use. */
struct zen_backend {
	struct zen_link *link;	  /* the latest */
	uint64_t own_first_until; /* the service has failed us, so until then it is the last resort
				   */
	void *board;		  /* see zen_backend_read_cache() */
	struct zen_probe *probes; /* what zen_backend_free_counters() has lately found */
};

/* How one group was supplied. */
struct zen_origin {
	struct zen_origin *next; /* in a list to enable or disable */
	struct zen_link *link;	 /* NULL for our own */
	uint32_t handle;
	int leader;
};

/* Connects to the service, unless it is connected. Fails with ZEN_EABSENT if there is none. */
enum zen_status zen_backend_connect(struct zen_backend *backend, struct zen_error *err);

/*
 * Gets a group of @count counters on @instance, which may or may not be enabled. The descriptors in
 * @fd, the leader first, have high numbers and are the caller's to close.
 */
enum zen_status zen_backend_open(struct zen_backend *backend, const struct zen_machine *machine,
				 const struct zen_instance *instance,
				 const struct zen_config *config, size_t count, int *fd,
				 struct zen_origin *origin, struct zen_error *err);

/*
 * How many of @instance's counters, up to @most, no other program has pinned. Asking for more than
 * one can put others' groups off the counters for a turn.
 */
enum zen_status zen_backend_free_counters(struct zen_backend *backend,
					  const struct zen_machine *machine,
					  const struct zen_instance *instance, unsigned most,
					  unsigned *count, struct zen_error *err);

/*
 * The ZEN_SHARED_BYTES in which readers of @origin's group meet: the user's, if the service lent
 * it, and otherwise the process's. NULL if there are none. They last as long as @origin.
 */
void *zen_backend_read_cache(struct zen_backend *backend, const struct zen_origin *origin);

/* Lets go of all that it holds. No group of our own may still be read. */
void zen_backend_close(struct zen_backend *backend);

/* Enables the groups of a list, in its order. After a failure, some may be enabled. */
enum zen_status zen_backend_enable(const struct zen_origin *list, struct zen_error *err);

/* If this fails, a group holds its counters until it is closed, but no value is wrong. */
void zen_backend_disable(const struct zen_origin *list);

/* Ends a supply. With @inherited, in a forked child, the service hears nothing of it. */
void zen_backend_release(struct zen_origin *origin, bool inherited);

#endif
