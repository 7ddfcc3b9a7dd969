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
	struct zen_link *link;	     /* the latest */
	uint64_t kernel_first_until; /* the service has hung, and until then is tried last */
	void *read_cache;	     /* of the groups that this process opened itself */
	struct zen_probe *probes;    /* the recent results of zen_backend_free_counters() */
};

/* Where one group came from. */
struct zen_origin {
	struct zen_origin *next; /* in a list to enable or disable */
	struct zen_link *link;	 /* NULL if this process opened it */
	uint32_t handle;
	int leader;
};

/* Connects to the service, unless it is connected. Fails with ZEN_EABSENT if there is none. */
enum zen_status zen_backend_connect(struct zen_backend *backend, struct zen_error *err);

/*
 * Gets a group of @nr counters on @instance, which may or may not be enabled. The descriptors in
 * @fds, the leader first, have high numbers and are the caller's to close.
 */
enum zen_status zen_backend_open(struct zen_backend *backend, const struct zen_machine *machine,
				 const struct zen_instance *instance,
				 const struct zen_config *configs, size_t nr, int *fds,
				 struct zen_origin *origin, struct zen_error *err);

/*
 * How many of @instance's counters, up to @most, no other program has pinned. Asking for more than
 * one can displace other programs' groups for one time slice.
 */
enum zen_status zen_backend_free_counters(struct zen_backend *backend,
					  const struct zen_machine *machine,
					  const struct zen_instance *instance, unsigned most,
					  unsigned *count, struct zen_error *err);

/*
 * The ZEN_SHARED_BYTES in which readers of @origin's group share their reads: the user's if it came
 * from the service, and otherwise the process's. NULL if there are none. They last as long as
 * @origin.
 */
void *zen_backend_read_cache(struct zen_backend *backend, const struct zen_origin *origin);

/* Frees all that @backend holds. No group that this process opened may be read afterwards. */
void zen_backend_close(struct zen_backend *backend);

/* Enables the groups of a list, in its order. After a failure, some may be enabled. */
enum zen_status zen_backend_enable(const struct zen_origin *list, struct zen_error *err);

/* If this fails, a group holds its counters until it is closed, but no value is wrong. */
void zen_backend_disable(const struct zen_origin *list);

/* Releases a group's handle. With @inherited, in a forked child, the service is not told. */
void zen_backend_release(struct zen_origin *origin, bool inherited);

#endif
