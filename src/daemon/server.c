// SPDX-License-Identifier: BSD-3-Clause
/*
 * Admits users, and serves them in round robin. Each user's connections are in an epoll set of
 * their own inside the server's, so a thousand of them get no more time than another user's one,
 * and a user who is past the rate is not watched for a while.
 */
#include "daemon/server.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "daemon/connection.h"

#ifndef SO_PASSRIGHTS
#define SO_PASSRIGHTS 83 /* Linux 6.16 */
#endif

#define BATCH 16
#define SPARE_FDS 128 /* for a probe, sysfs, the server's owner, and a client to reject */
#define PAUSE_NS (2 * NS_PER_MS)
#define REQUEST_NS (NS_PER_S / ZEN_USER_RATE)
#define BURST_NS (ZEN_USER_BURST * REQUEST_NS)

struct user {
	struct user *next;
	uid_t uid;
	uint64_t paid_until; /* when its requests so far would have been made at the rate */
	bool paused;
	struct zen_connections connections;
};

struct zen_server {
	struct zen_server_options options;
	struct zen_client_table table;
	struct zen_quota in_flight;
	int epoll, listener, timer;
	bool timer_set;
	struct user *users;
};

/* Whether @path is a socket that nothing listens at. */
static bool is_left_behind(const char *path, const struct sockaddr_un *address, socklen_t size)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct stat st;
	bool is = fd >= 0 && *path != '@' && !lstat(path, &st) && S_ISSOCK(st.st_mode) &&
		  connect(fd, (const struct sockaddr *)address, size) && errno == ECONNREFUSED;

	if (fd >= 0)
		close(fd);
	return is;
}

/* Returns 0 or an errno. */
static int bind_at(int fd, const char *path, const struct sockaddr_un *address, socklen_t size)
{
	if (!bind(fd, (const struct sockaddr *)address, size))
		return 0;
	if (errno != EADDRINUSE)
		return errno;
	if (!is_left_behind(path, address, size))
		return EADDRINUSE;
	return unlink(path) || bind(fd, (const struct sockaddr *)address, size) ? errno : 0;
}

enum zen_status zen_server_listen(int *listener, const char *path, struct zen_error *err)
{
	struct sockaddr_un address;
	socklen_t size = zen_socket_address(&address, path, err);
	int fd, error;

	if (!size)
		return ZEN_ESYSTEM;
	fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	error = fd < 0 ? errno : bind_at(fd, path, &address, size);
	if (!error && listen(fd, ZEN_USER_CONNECTIONS))
		error = errno;
	if (!error) {
		*listener = fd;
		return ZEN_OK;
	}
	if (fd >= 0)
		close(fd);
	if (error == EADDRINUSE)
		return zen_fail(err, ZEN_EBUSY,
				"cannot listen at %s: another server, or a file that is no socket, "
				"is there",
				path);
	return zen_fail(err, ZEN_ESYSTEM, "cannot listen at %s: %s", path, strerror(error));
}

static int watch(struct zen_server *server, int how, int fd, uint32_t events, void *what)
{
	struct epoll_event event = { .events = events, .data.ptr = what };

	return epoll_ctl(server->epoll, how, fd, &event);
}

/* Stops watching @fd until the timer fires. */
static void pause_fd(struct zen_server *server, int fd, void *what)
{
	struct itimerspec once = { .it_value = timespec_of(PAUSE_NS) };

	if (!server->timer_set)
		server->timer_set = !timerfd_settime(server->timer, 0, &once, NULL);
	if (server->timer_set)
		watch(server, EPOLL_CTL_MOD, fd, 0, what);
}

/* A charge of 0 only looks whether the pause is over. */
static void charge(struct zen_server *server, struct user *user, unsigned requests)
{
	uint64_t now = zen_now();
	bool was_paused = user->paused;

	if (user->paid_until < now)
		user->paid_until = now;
	user->paid_until += requests * REQUEST_NS;
	user->paused = user->paid_until - now > BURST_NS;
	if (user->paused)
		pause_fd(server, user->connections.epoll, user);
	else if (was_paused)
		watch(server, EPOLL_CTL_MOD, user->connections.epoll, EPOLLIN, user);
}

static void resume(struct zen_server *server)
{
	static const struct itimerspec never;

	timerfd_settime(server->timer, 0, &never, NULL);
	server->timer_set = false;
	watch(server, EPOLL_CTL_MOD, server->listener, EPOLLIN, &server->listener);
	for (struct user *user = server->users; user; user = user->next)
		if (user->paused)
			charge(server, user, 0);
}

static void delete_user(struct zen_server *server, struct user *user)
{
	zen_connections_close(&user->connections);
	if (user->connections.epoll >= 0) {
		watch(server, EPOLL_CTL_DEL, user->connections.epoll, 0, NULL);
		close(user->connections.epoll);
	}
	zen_account_refund(&user->connections.account, 1);
	free(user);
}

static struct user *get_user(struct zen_server *server, uid_t uid, struct zen_reply *reply)
{
	struct user *user = server->users;

	while (user && user->uid != uid)
		user = user->next;
	if (user)
		return user;
	user = calloc(1, sizeof(*user));
	if (!user) {
		zen_reply_set(reply, ZEN_FAILED, "it is out of memory");
		return NULL;
	}
	user->uid = uid;
	user->connections.account.table = &server->table;
	user->connections.account.shared = -1;
	user->connections.in_flight = &server->in_flight;
	if (!zen_account_charge(&user->connections.account, 1, reply)) {
		free(user);
		return NULL;
	}
	user->connections.epoll = epoll_create1(EPOLL_CLOEXEC);
	if (user->connections.epoll < 0 ||
	    watch(server, EPOLL_CTL_ADD, user->connections.epoll, EPOLLIN, user)) {
		zen_reply_set(reply, ZEN_FAILED, "it has no room: %s", strerror(errno));
		delete_user(server, user);
		return NULL;
	}
	user->next = server->users;
	return server->users = user;
}

/* One who has used much of the burst is remembered, or connecting anew would restore it. */
static void forget_idle_users(struct zen_server *server)
{
	uint64_t horizon = zen_now() + BURST_NS / 100;

	for (struct user **link = &server->users, *user; (user = *link);) {
		if (user->connections.nr || user->paid_until > horizon) {
			link = &user->next;
		} else {
			*link = user->next;
			delete_user(server, user);
		}
	}
}

/* By the groups that the process had when it connected: no directory server is asked. */
static bool is_member(int fd, const struct ucred *peer, gid_t group)
{
	socklen_t size = NGROUPS_MAX * sizeof(gid_t);
	bool is = peer->gid == group;
	gid_t *groups = is ? NULL : malloc(size);

	if (groups && !getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, groups, &size))
		for (size_t i = 0; i < size / sizeof(gid_t); i++)
			is |= groups[i] == group;
	free(groups);
	return is;
}

static bool owns(uid_t user, const char *path)
{
	struct stat st;

	return path && !stat(path, &st) && st.st_uid == user;
}

static bool is_admitted(const struct zen_server_options *options, int fd, const struct ucred *peer,
			struct zen_reply *reply)
{
	if (options->audience == ZEN_SERVE_ALL)
		return true;
	if (options->audience == ZEN_SERVE_SELF) {
		if (peer->uid == geteuid())
			return true;
		return zen_refuse(reply, ZEN_DENIED, "it serves only user %u", geteuid());
	}
	if (peer->uid == 0 || is_member(fd, peer, options->group) ||
	    owns(peer->uid, options->owner_of))
		return true;
	if (options->group == ZEN_NO_GROUP)
		return zen_refuse(reply, ZEN_DENIED,
				  "it found no group %s; ask the administrator to make that group, "
				  "add you to it and restart the service",
				  options->group_name);
	return zen_refuse(reply, ZEN_DENIED,
			  "it serves only the group %s; ask the administrator to add you to it, "
			  "and then log in again",
			  options->group_name);
}

static void admit(struct zen_server *server, int fd)
{
	const struct zen_server_options *options = &server->options;
	struct ucred peer = { .uid = (uid_t)-1 };
	socklen_t size = sizeof(peer);
	struct zen_reply reply = { 0 };
	struct user *user = NULL;

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		zen_reply_set(&reply, ZEN_FAILED, "it cannot tell who you are: %s",
			      strerror(errno));
	else if (is_admitted(options, fd, &peer, &reply))
		user = get_user(server, peer.uid, &reply);
	if (options->log)
		options->log(peer.uid, peer.pid, user ? NULL : reply.text);
	if (user)
		zen_connections_add(&user->connections, fd);
	else
		zen_connection_reject(fd, &reply);
}

static void accept_clients(struct zen_server *server)
{
	for (int i = 0; i < BATCH; i++) {
		int fd = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

		if (fd < 0) {
			if (errno != EAGAIN) /* the node is short of files or memory */
				pause_fd(server, server->listener, &server->listener);
			return;
		}
		admit(server, fd);
	}
}

void zen_server_work(struct zen_server *server)
{
	struct epoll_event event[BATCH];
	int ready = epoll_wait(server->epoll, event, BATCH, 0);

	for (int i = 0; i < ready; i++) {
		struct user *user = event[i].data.ptr;

		if (event[i].data.ptr == &server->listener)
			accept_clients(server);
		else if (event[i].data.ptr == &server->timer)
			resume(server);
		else
			charge(server, user, zen_connections_work(&user->connections));
	}
	forget_idle_users(server);
}

enum zen_status zen_server_open(struct zen_server **server, int listener,
				const struct zen_server_options *options, struct zen_error *err)
{
	struct zen_server *s = calloc(1, sizeof(*s));
	struct rlimit files = { 0 };
	enum zen_status status;

	if (!s) {
		close(listener);
		return zen_fail_nomem(err);
	}
	getrlimit(RLIMIT_NOFILE, &files);
	s->options = *options;
	s->in_flight.left = files.rlim_cur > SPARE_FDS ? (size_t)files.rlim_cur - SPARE_FDS : 0;
	s->in_flight.contested = options->audience != ZEN_SERVE_SELF;
	s->table.open = s->in_flight;
	s->table.hardware.root = options->root;
	s->table.hardware.raw = options->raw;
	s->listener = listener;
	/* Descriptors that a client sends are dropped, but the last close of a file can be slow. */
	setsockopt(listener, SOL_SOCKET, SO_PASSRIGHTS, &(int){ 0 }, sizeof(int));
	s->epoll = epoll_create1(EPOLL_CLOEXEC);
	s->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (s->epoll < 0 || s->timer < 0 || fcntl(listener, F_SETFL, O_NONBLOCK) ||
	    watch(s, EPOLL_CTL_ADD, listener, EPOLLIN, &s->listener) ||
	    watch(s, EPOLL_CTL_ADD, s->timer, EPOLLIN, &s->timer))
		status = zen_fail(err, ZEN_ESYSTEM, "cannot wait for clients: %s", strerror(errno));
	else
		status = zen_hardware_survey(&s->table.hardware, err);
	if (status)
		zen_server_close(s);
	else
		*server = s;
	return status;
}

void zen_server_close(struct zen_server *server)
{
	if (!server)
		return;
	close(server->listener);
	while (server->users) {
		struct user *user = server->users;

		server->users = user->next;
		delete_user(server, user);
	}
	zen_hardware_close(&server->table.hardware);
	if (server->timer >= 0)
		close(server->timer);
	if (server->epoll >= 0)
		close(server->epoll);
	free(server);
}

int zen_server_fd(const struct zen_server *server)
{
	return server->epoll;
}
