/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A process's connection to papi_amd_uncored. One call at a time. Every wait is bounded, and
 * nothing here raises SIGPIPE, prints or locks.
 *
 * A call that the service refuses fails with its reason, and the connection goes on. A call that
 * gets no proper answer in time ends the connection, and every later call then fails at once.
 * Its handles last until it is closed.
 */
#ifndef ZEN_BACKEND_CLIENT_H
#define ZEN_BACKEND_CLIENT_H

#include "backend/protocol.h"

/* How long a call waits for its answer. */
#define ZEN_CLIENT_PATIENCE_S 5

struct zen_client;

/* PAPI_AMD_UNCORE_SERVICE, or else the default; NULL if that says none. */
const char *zen_service_path(void);

/*
 * Whether a server that we would trust listens at path @typed, or the socket there is closed to
 * this user, which connecting then explains. It asks nothing, and does not wait.
 */
bool zen_service_listens(const char *typed);

/* Fails with ZEN_EABSENT if nothing listens at @path. */
enum zen_status zen_client_connect(struct zen_client **client, const char *path,
				   struct zen_error *err);

/* Ends every handle, and frees @client. It sends nothing, so a forked child may call it. */
void zen_client_close(struct zen_client *client);

/* False once the connection has ended, from either side. It does not wait. */
bool zen_client_is_connected(struct zen_client *client);

/* Maps this user's ZEN_SHARED_BYTES, for the caller to unmap; or returns NULL. */
void *zen_client_map_shared(struct zen_client *client);

/*
 * How many of @instance's counters no other program has pinned. With @any, only whether one has
 * ever been free, as 0 or 1, which disturbs nobody's count unless none is idle when it is first
 * asked.
 */
enum zen_status zen_client_free_counters(struct zen_client *client,
					 const struct zen_machine *machine,
					 const struct zen_instance *instance, bool any,
					 unsigned *count, struct zen_error *err);

/*
 * Opens a handle on this user's group of these @nr configurations on @instance. Gives a
 * close-on-exec descriptor for each in @fds, the leader first, which are the caller's to close.
 */
enum zen_status zen_client_open(struct zen_client *client, const struct zen_machine *machine,
				const struct zen_instance *instance,
				const struct zen_config *configs, size_t nr, int *fds,
				uint32_t *handle, struct zen_error *err);

/* Enables the groups of any number of handles, in that order; all or none. */
enum zen_status zen_client_enable(struct zen_client *client, const uint32_t *handles, size_t nr,
				  struct zen_error *err);

/* A group is disabled once no handle has it enabled. */
void zen_client_disable(struct zen_client *client, const uint32_t *handles, size_t nr);

/* Disables a handle, and ends it. */
void zen_client_release(struct zen_client *client, uint32_t handle);

#endif
