// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/functions/message.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>

#include "recorder/functions/raw.h"

#define PATIENCE_S 120 /* the server may be reading a large file on a slow file system */

union rights {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

/* A call with a time limit fails if the process is stopped and continued. */
static long patiently(long number, int socket, const void *argument, long last)
{
	long result;

	do
		result = RAW(number, socket, argument, last);
	while (result == -EINTR);
	return result;
}

static int open_socket(const char *address, long bind_or_connect)
{
	const struct timeval patience = { .tv_sec = PATIENCE_S };
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	size_t length = strnlen(address, sizeof(name.sun_path) - 1);
	int fd = (int)RAW(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC);

	if (fd < 0)
		return -1;
	memcpy(name.sun_path + 1, address, length);
	length += offsetof(struct sockaddr_un, sun_path) + 1;
	RAW(SYS_setsockopt, fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	RAW(SYS_setsockopt, fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	if (!patiently(bind_or_connect, fd, &name, (long)length) &&
	    (bind_or_connect == SYS_bind ? !RAW(SYS_listen, fd, SOMAXCONN) : message_trusts(fd)))
		return fd;
	RAW(SYS_close, fd);
	return -1;
}

int message_listen(const char *address)
{
	return open_socket(address, SYS_bind);
}

int message_connect(const char *address)
{
	return open_socket(address, SYS_connect);
}

bool message_trusts(int socket)
{
	struct ucred peer = { 0 };
	socklen_t size = sizeof(peer);

	return !RAW(SYS_getsockopt, socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	       peer.uid == RAW(SYS_geteuid);
}

bool message_send(int socket, const void *message, size_t size, int fd)
{
	struct iovec data = { (void *)message, size };
	struct msghdr header = { .msg_iov = &data, .msg_iovlen = 1 };
	union rights rights = { .bytes = { 0 } };

	if (fd >= 0) {
		rights.header.cmsg_len = CMSG_LEN(sizeof(fd));
		rights.header.cmsg_level = SOL_SOCKET;
		rights.header.cmsg_type = SCM_RIGHTS;
		memcpy(rights.bytes + CMSG_LEN(0), &fd, sizeof(fd));
		header.msg_control = &rights;
		header.msg_controllen = sizeof(rights);
	}
	return patiently(SYS_sendmsg, socket, &header, MSG_NOSIGNAL) == (long)size;
}

bool message_receive(int socket, void *message, size_t size, int *fd)
{
	union rights rights = { .bytes = { 0 } };
	struct iovec data = { message, size };
	struct msghdr header = { .msg_iov = &data,
				 .msg_iovlen = 1,
				 .msg_control = &rights,
				 .msg_controllen = CMSG_LEN(sizeof(*fd)) };
	long length = patiently(SYS_recvmsg, socket, &header, MSG_CMSG_CLOEXEC);

	*fd = -1;
	if (rights.header.cmsg_type == SCM_RIGHTS)
		memcpy(fd, rights.bytes + CMSG_LEN(0), sizeof(*fd));
	return length == (long)size;
}
