/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The server behind papi_amd_uncored and papi_amd_uncore run. It has no thread, handles no signal
 * and prints nothing: its owner polls one descriptor. One call at a time.
 */
#ifndef ZEN_DAEMON_SERVER_H
#define ZEN_DAEMON_SERVER_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

#define ZEN_NO_GROUP ((gid_t)-1)

enum zen_audience {
	ZEN_SERVE_SELF, /* this process's user */
	ZEN_SERVE_GROUP,
	ZEN_SERVE_ALL,
};

/* Its strings must outlast the server. */
struct zen_server_options {
	const char *root; /* as for zen_machine_open() */
	bool raw;	  /* serve any encoding, and not only those of named events */
	enum zen_audience audience;

	/* For ZEN_SERVE_GROUP, which admits root too. */
	gid_t group;		/* or ZEN_NO_GROUP */
	const char *group_name; /* for messages */
	const char *owner_of;	/* a file whose owner at the time is admitted as well, or NULL */

	/* Unless NULL, called for each process that connects. @refusal is NULL if it is admitted.
	 */
	void (*log)(uid_t user, pid_t process, const char *refusal);
};

struct zen_server;

/*
 * Makes a listening, close-on-exec socket at @path, with the mode that the umask allows. It takes
 * the place of a socket that was left behind, and fails with ZEN_EBUSY if a server is there. A
 * @path that begins with @ is an abstract name, which needs no removing and has only one winner.
 */
enum zen_status zen_server_listen(int *listener, const char *path, struct zen_error *err);

/*
 * Takes @listener over, even if it fails. Each client and each counter takes a descriptor, so raise
 * the soft RLIMIT_NOFILE first: the server keeps within what it is now.
 */
enum zen_status zen_server_open(struct zen_server **server, int listener,
				const struct zen_server_options *options, struct zen_error *err);

/* Disables nothing, so clients count on. It leaves the socket's file. */
void zen_server_close(struct zen_server *server);

/* A descriptor that polls as readable while zen_server_work() has something to do. */
int zen_server_fd(const struct zen_server *server);

/* Does a little of what there is to do. It never waits. */
void zen_server_work(struct zen_server *server);

#endif
