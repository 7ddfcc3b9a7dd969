// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/perf_group.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#define MOST_SENDS 20

const struct thread_event dummy_event = { .type = PERF_TYPE_SOFTWARE,
					  .exclude_kernel = true,
					  .config = { PERF_COUNT_SW_DUMMY } };

/* PAPI pins its groups, and the kernel schedules pinned ones first. */
static int open_event(const struct thread_event *event, pid_t child, int leader)
{
	struct perf_event_attr attr = {
		.type = event->type,
		.size = sizeof(attr),
		.config = event->config[0],
		.config1 = event->config[1],
		.config2 = event->config[2],
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_user = event->exclude_user,
		.exclude_kernel = event->exclude_kernel,
		.exclude_hv = event->exclude_kernel,
		.exclude_guest = true,
		.inherit = child != 0,
		.disabled = leader < 0,
	};

	return (int)syscall(SYS_perf_event_open, &attr, child, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

bool perf_group_open(int *fds, const struct thread_event *events, unsigned nr_events, pid_t child)
{
	for (unsigned i = 0; i < nr_events; i++) {
		fds[i] = open_event(&events[i], child, i ? fds[0] : -1);
		if (fds[i] < 0) {
			int error = errno;

			perf_group_close(fds, i);
			errno = error;
			return false;
		}
	}
	if (nr_events)
		ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0);
	return nr_events;
}

void perf_group_close(const int *fds, unsigned nr_events)
{
	while (nr_events)
		syscall(SYS_close, fds[--nr_events]);
}

bool perf_group_read(int leader, uint64_t *counts, unsigned nr_counts)
{
	struct {
		uint64_t nr_events, counts[MAX_COUNTS];
	} group;
	size_t size = nr_counts * sizeof(*counts);

	if (syscall(SYS_read, leader, &group, sizeof(group)) != (long)(sizeof(uint64_t) + size))
		return false;
	memcpy(counts, group.counts, size);
	return true;
}

socklen_t perf_group_address(const struct table *table, struct sockaddr_un *address)
{
	char *end;

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	end = stpcpy(address->sun_path + 1, "papi-amd-uncore-recorder-");
	for (uint64_t key = table->key; key; key >>= 4)
		*end++ = "0123456789abcdef"[key & 0xf];
	return (socklen_t)(end - (char *)address);
}

/* Once the collector has gone, anyone could take its address. */
void perf_group_send(struct table *table, struct thread_id thread, const int *fds,
		     unsigned nr_events)
{
	const struct timeval patience = { .tv_sec = 1 };
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(MAX_THREAD_EVENTS * sizeof(int))];
	} control = { .header = { .cmsg_len = CMSG_LEN(nr_events * sizeof(int)),
				  .cmsg_level = SOL_SOCKET,
				  .cmsg_type = SCM_RIGHTS } };
	struct group_message text = { { table->secret[0], table->secret[1] }, thread };
	struct iovec body = { &text, sizeof(text) };
	struct sockaddr_un address;
	struct msghdr message = { .msg_name = &address,
				  .msg_namelen = perf_group_address(table, &address),
				  .msg_iov = &body,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = CMSG_LEN(nr_events * sizeof(int)) };
	int fd = table_has_collector(table) ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0) : -1;

	if (fd < 0)
		return;
	memcpy(CMSG_DATA(&control.header), fds, nr_events * sizeof(int));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	for (int tries = MOST_SENDS; tries && syscall(SYS_sendmsg, fd, &message, MSG_NOSIGNAL) < 0;
	     tries--) {
		/* Descriptors on their way count against the sender's limit; see unix(7). */
		if (errno == ETOOMANYREFS)
			table_wait(table, table_ask(table));
		else if (errno == EAGAIN)
			table->given_up = true;
		else if (errno != EINTR)
			break;
		if (table_is_stalled(table))
			break;
	}
	syscall(SYS_close, fd);
}
