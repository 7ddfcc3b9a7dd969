// SPDX-License-Identifier: BSD-3-Clause
/*
 * The ranks of a node meet at an abstract socket: only one can bind it, and a killed job leaves
 * nothing behind. Anyone can connect to such a socket, so each end checks the other's user.
 */
#include "job/join.h"

#include <errno.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "job/collector.h"
#include "job/host.h"
#include "job/node_ranks.h"
#include "util/util.h"

#define PATIENCE_S 60 /* a collector may wait for a hung service, and for a slow file system */
#define PAUSE_NS (2 * NS_PER_MS)
#define MOST_STARTS 3 /* of a collector by this rank, only to see it die */
#define GREETING_MAX 65536

struct meeting {
	char name[64]; /* with an @ for the leading zero byte */
	struct sockaddr_un address;
	socklen_t length;
};

static void name_meeting(struct meeting *meeting, const struct directory *directory)
{
	const char *const parts[] = { directory->launch, host_name() };
	uint64_t hash = ZEN_HASH_START;

	for (size_t i = 0; i < ZEN_COUNT(parts); i++)
		hash = zen_hash(hash, parts[i], strlen(parts[i]) + 1);
	snprintf(meeting->name, sizeof(meeting->name), "@papi-amd-uncore-%u-%016" PRIx64, geteuid(),
		 hash);
	meeting->address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	memcpy(meeting->address.sun_path + 1, meeting->name + 1, strlen(meeting->name) - 1);
	meeting->length =
		(socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(meeting->name));
}

/* Returns -1 unless this rank is the first. */
static int listen_first(const struct meeting *meeting)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0)
		return -1;
	if (!bind(fd, (const struct sockaddr *)&meeting->address, meeting->length) &&
	    !listen(fd, SOMAXCONN))
		return fd;
	close(fd);
	return -1;
}

/* Returns an errno. */
static int call(int *fd, const struct meeting *meeting)
{
	const struct timeval patience = { .tv_sec = PATIENCE_S };
	pid_t pid;

	*fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (*fd < 0 || setsockopt(*fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) ||
	    setsockopt(*fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) ||
	    connect(*fd, (const struct sockaddr *)&meeting->address, meeting->length))
		return errno;
	return peer_is_this_user(*fd, &pid) ? 0 : EADDRINUSE;
}

/* A call with a time limit fails if the process is stopped and continued. */
static ssize_t receive(int fd, void *packet, size_t size)
{
	ssize_t length;

	do
		length = recv(fd, packet, size, 0);
	while (length < 0 && errno == EINTR);
	return length;
}

static int take_greeting(struct join *join, struct choice *choice)
{
	static char packet[GREETING_MAX];
	ssize_t length = receive(join->collector, packet, sizeof(packet));
	json_t *greeting, *events, *left_out, *service;
	const char *route, *table;
	int error = EPROTO;

	if (length <= 0)
		return !length ? ECONNRESET : errno == EAGAIN ? ETIMEDOUT : errno;
	greeting = json_loadb(packet, (size_t)length, 0, NULL);
	if (!json_unpack(greeting, "{ss ss so so so}", "route", &route, "table", &table, "service",
			 &service, "events", &events, "left_out", &left_out)) {
		snprintf(join->route, sizeof(join->route), "%s", route);
		snprintf(join->table, sizeof(join->table), "%s", table);
		json_array_extend(choice->events, events);
		json_array_extend(choice->left_out, left_out);
		if (json_is_string(service))
			setenv("PAPI_AMD_UNCORE_SERVICE", json_string_value(service), 1);
		error = 0;
	}
	json_decref(greeting);
	return error;
}

static void go_alone(struct join *join, struct choice *choice, int error)
{
	char reason[128];

	snprintf(reason, sizeof(reason), "the process that records them cannot be reached: %s",
		 strerror(error));
	choice_leave_out(choice, "the timeline and the regions", reason);
	snprintf(join->route, sizeof(join->route), "none");
}

void join_collector(struct join *join, struct choice *choice, const struct directory *directory,
		    const struct run_options *opts)
{
	uint64_t deadline = zen_now() + PATIENCE_S * NS_PER_S;
	struct meeting meeting;
	int starts = 0, error;

	name_meeting(&meeting, directory);
	for (;;) {
		int listener = listen_first(&meeting);
		pid_t collector;

		/* The first calls before it forks, so that the collector begins with a rank. */
		error = call(&join->collector, &meeting);
		collector = listener >= 0 && !error ? fork() : 1;
		if (collector < 0)
			error = errno;
		if (collector == 0)
			collector_main(listener, meeting.name, directory, opts);
		if (listener >= 0) {
			close(listener);
			starts++;
		}
		if (!error)
			error = take_greeting(join, choice);
		if (!error)
			return;
		close(join->collector);
		join->collector = -1;

		/* These two mean that a collector is just starting, or just ending. */
		if ((error != ECONNREFUSED && error != ECONNRESET) || starts == MOST_STARTS ||
		    zen_now() > deadline)
			break;
		sleep_for(PAUSE_NS);
	}
	go_alone(join, choice, error);
}

void join_tell(const struct join *join, pid_t command, bool stopped)
{
	const struct rank_state state = { command, stopped };

	if (join->collector >= 0)
		send(join->collector, &state, sizeof(state), MSG_NOSIGNAL | MSG_DONTWAIT);
}

bool join_leave(struct join *join, const struct directory *directory)
{
	ssize_t length;
	int error = 0;

	if (join->collector < 0)
		return true;
	shutdown(join->collector, SHUT_WR);
	length = receive(join->collector, &error, sizeof(error));
	if (length <= 0)
		error = !length ? ECONNRESET : errno == EAGAIN ? ETIMEDOUT : errno;
	close(join->collector);
	if (error)
		pr_err("cannot write all of %s's records in %s: %s", host_name(), directory->name,
		       strerror(error));
	return !error;
}
