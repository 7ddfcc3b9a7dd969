// SPDX-License-Identifier: BSD-3-Clause
/*
 * A descriptor that is sent counts against the sender's RLIMIT_NOFILE until it is received, even if
 * the sender has closed its end, and past that limit nobody can be sent any (ETOOMANYREFS:
 * net/unix/af_unix.c, too_many_unix_fds()). So a connection has at most one reply's descriptors on
 * their way, and is kept, and charged for them, until they have arrived or its client has gone.
 */
#include "daemon/connection.h"

#include <errno.h>
#include <linux/sockios.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"

/* A batch ends at whichever comes first, as one request can enable hundreds of groups. */
#define BATCH 16
#define BATCH_NS NS_PER_MS

struct zen_connection {
	LIST_ENTRY(zen_connection) link;
	int fd;
	size_t unread;
	bool ended;
	struct zen_session session;
};

/* Returns 0 or an errno. */
static int send_reply(int socket, const struct zen_reply *reply, const int *fds, size_t nr_fds)
{
	struct iovec data = { (void *)reply,
			      offsetof(struct zen_reply, text) + strlen(reply->text) };
	struct msghdr header = { .msg_iov = &data, .msg_iovlen = 1 };
	union zen_rights rights = { .bytes = { 0 } };

	if (nr_fds) {
		rights.header.cmsg_len = CMSG_LEN(nr_fds * sizeof(*fds));
		rights.header.cmsg_level = SOL_SOCKET;
		rights.header.cmsg_type = SCM_RIGHTS;
		memcpy(rights.bytes + CMSG_LEN(0), fds, nr_fds * sizeof(*fds));
		header.msg_control = &rights;
		header.msg_controllen = CMSG_SPACE(nr_fds * sizeof(*fds));
	}
	return sendmsg(socket, &header, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? errno : 0;
}

void zen_connection_reject(int fd, const struct zen_reply *reply)
{
	send_reply(fd, reply, NULL, 0);
	close(fd);
}

/* Whether all that it was sent has arrived. The kernel holds 1 byte while it wakes us to say so. */
static bool all_received(struct zen_connections *all, struct zen_connection *c)
{
	int queued;

	if (c->unread && !ioctl(c->fd, SIOCOUTQ, &queued) && queued <= 1) {
		zen_quota_give(all->in_flight, &all->unread, c->unread);
		c->unread = 0;
	}
	return !c->unread;
}

static void discard(struct zen_connections *all, struct zen_connection *c)
{
	/* Closing alone would leave it in the epoll set while a forked child has a copy. */
	epoll_ctl(all->epoll, EPOLL_CTL_DEL, c->fd, NULL);
	close(c->fd);
	zen_account_refund(&all->account, 1);
	LIST_REMOVE(c, link);
	free(c);
	if (--all->nr == 0)
		zen_account_clear(&all->account);
}

static void hang_up(struct zen_connections *all, struct zen_connection *c)
{
	struct epoll_event drained = { .events = EPOLLOUT | EPOLLET, .data.ptr = c };

	if (!c->ended) {
		c->ended = true;
		zen_session_close(&c->session, true);
		shutdown(c->fd, SHUT_RDWR);
		epoll_ctl(all->epoll, EPOLL_CTL_MOD, c->fd, &drained);
	}
	if (all_received(all, c))
		discard(all, c);
}

void zen_connections_add(struct zen_connections *all, int fd)
{
	struct zen_reply reply = { .value = ZEN_PROTOCOL_VERSION };
	struct epoll_event event = { .events = EPOLLIN | EPOLLRDHUP };
	struct zen_connection *c;

	if (all->nr == ZEN_USER_CONNECTIONS)
		zen_reply_set(&reply, ZEN_OVER_LIMIT,
			      "a user may have %d connections; count in fewer processes",
			      ZEN_USER_CONNECTIONS);
	if (reply.outcome || !zen_account_charge(&all->account, 1, &reply)) {
		zen_connection_reject(fd, &reply);
		return;
	}
	event.data.ptr = c = calloc(1, sizeof(*c));
	if (!c || epoll_ctl(all->epoll, EPOLL_CTL_ADD, fd, &event)) {
		zen_reply_set(&reply, ZEN_FAILED, "it has no room: %s", strerror(errno));
		zen_connection_reject(fd, &reply);
		zen_account_refund(&all->account, 1);
		free(c);
		return;
	}
	c->fd = fd;
	c->session.account = &all->account;
	LIST_INSERT_HEAD(&all->list, c, link);
	all->nr++;
	if (send_reply(fd, &reply, NULL, 0))
		discard(all, c);
}

/* Returns 0 or an errno. */
static int send_answer(struct zen_connections *all, struct zen_connection *c,
		       const struct zen_answer *answer)
{
	int error;

	if (answer->nr_fds && !zen_quota_take(all->in_flight, &all->unread, answer->nr_fds)) {
		all->ran_short = true;
		return ETOOMANYREFS;
	}
	error = send_reply(c->fd, &answer->reply, answer->fds, answer->nr_fds);
	if (error)
		zen_quota_give(all->in_flight, &all->unread, answer->nr_fds);
	else
		c->unread += answer->nr_fds;
	return error;
}

/* Answers one message. Returns false if the client has gone, or leaves its replies to pile up. */
static bool serve(struct zen_connections *all, struct zen_connection *c)
{
	struct zen_answer answer = { 0 };
	struct zen_message message;
	ssize_t size = recv(c->fd, &message, sizeof(message), MSG_DONTWAIT | MSG_TRUNC);
	int error;

	if (size < 0)
		return errno == EAGAIN;
	if (!all_received(all, c))
		zen_reply_set(&answer.reply, ZEN_MALFORMED,
			      "the descriptors in its last reply have not been received");
	else if (zen_message_check(&message, (size_t)size, &answer.reply))
		zen_session_serve(&c->session, &message, &answer);

	error = send_answer(all, c, &answer);
	if (error != ETOOMANYREFS)
		return !error;
	zen_session_undo(&c->session, &message, &answer);
	zen_reply_set(&answer.reply, ZEN_LATER,
		      "too many of its descriptors have not been received, %zu of them by your "
		      "processes; end any that are stopped",
		      all->unread);
	return !send_reply(c->fd, &answer.reply, NULL, 0);
}

/* One at a time, which keeps them in strict round robin however early the batch ends. */
unsigned zen_connections_work(struct zen_connections *all)
{
	uint64_t end = zen_now() + BATCH_NS;
	struct epoll_event event;
	struct zen_connection *c;
	unsigned done = 0;

	while (epoll_wait(all->epoll, &event, 1, 0) == 1) {
		c = event.data.ptr;
		if (c->ended || event.events != EPOLLIN || !serve(all, c))
			hang_up(all, c);
		if (++done == BATCH || zen_now() >= end)
			break;
	}
	/* Nothing tells us when a client receives, so we look when we have run short. */
	for (c = LIST_FIRST(&all->list); all->ran_short && c; c = LIST_NEXT(c, link))
		all_received(all, c);
	all->ran_short = false;
	return done;
}

void zen_connections_close(struct zen_connections *all)
{
	struct zen_connection *c, *next;

	for (c = LIST_FIRST(&all->list); c; c = next) {
		next = LIST_NEXT(c, link);
		zen_session_close(&c->session, false);
		discard(all, c);
	}
}
