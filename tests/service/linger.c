// SPDX-License-Identifier: BSD-3-Clause
/*
 * linger SOCKET
 * Sends the server a descriptor whose last close waits for ten minutes: a loopback connection with
 * data that its peer never reads. Prints "paused" once it has closed its own, and waits for
 * SIGUSR1.
 */
#include <err.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "backend/protocol.h"

static int slow_to_close(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	struct linger linger = { .l_onoff = 1, .l_linger = 600 };
	int peer = socket(AF_INET, SOCK_STREAM, 0), fd = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);
	static const char data[65536];

	if (bind(peer, (struct sockaddr *)&address, size) || listen(peer, 1) ||
	    getsockname(peer, (struct sockaddr *)&address, &size) ||
	    connect(fd, (struct sockaddr *)&address, size) ||
	    setsockopt(fd, SOL_SOCKET, SO_LINGER, &linger, sizeof(linger)))
		err(1, "cannot connect to myself");
	while (send(fd, data, sizeof(data), MSG_DONTWAIT) > 0)
		;
	return fd;
}

int main(int argc, char **argv)
{
	int server = socket(AF_UNIX, SOCK_SEQPACKET, 0), fd = slow_to_close(), number;
	union zen_rights rights = { .header = { .cmsg_len = CMSG_LEN(sizeof(fd)),
						.cmsg_level = SOL_SOCKET,
						.cmsg_type = SCM_RIGHTS } };
	struct msghdr message = { .msg_iov = &(struct iovec){ "?", 1 },
				  .msg_iovlen = 1,
				  .msg_control = &rights,
				  .msg_controllen = CMSG_SPACE(sizeof(fd)) };
	struct sockaddr_un address;
	struct zen_error error;
	socklen_t size = argc == 2 ? zen_socket_address(&address, argv[1], &error) : 0;
	sigset_t resume;

	sigemptyset(&resume);
	sigaddset(&resume, SIGUSR1);
	sigprocmask(SIG_BLOCK, &resume, NULL);
	memcpy(rights.bytes + CMSG_LEN(0), &fd, sizeof(fd));
	if (connect(server, (struct sockaddr *)&address, size) || sendmsg(server, &message, 0) < 0)
		err(1, "cannot send it");
	close(fd);
	puts("paused");
	fflush(stdout);
	return sigwait(&resume, &number);
}
