/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A server in a child process, for tests and benchmarks. Unlike papi_amd_uncored it can serve a
 * fixture, and as a forked child it shares the fake kernel. Link $(service_host_sources).
 */
#ifndef SERVICE_HOST_H
#define SERVICE_HOST_H

#include "daemon/server.h"

/* Serves until SIGTERM. Ends the program if it cannot. */
void host_serve(int listener, const struct zen_server_options *options);

/*
 * Starts a server at @path, where clients can connect at once. The child first calls @prepare,
 * unless that is NULL, and dies with this thread.
 */
pid_t host_start(const char *path, const struct zen_server_options *options, void (*prepare)(void));

/* Starts one of the machine at PAPI_AMD_UNCORE_ROOT, and points PAPI_AMD_UNCORE_SERVICE at it. */
pid_t host_start_for_papi(void);

/* Ends it, even if it is stopped, and returns its wait status. */
int host_stop(pid_t server);

/* How many descriptors a process has open. */
size_t host_open_files(pid_t process);

/* Raises the soft limit on open files to the hard one, and returns that. */
size_t host_raise_file_limit(void);

#endif
