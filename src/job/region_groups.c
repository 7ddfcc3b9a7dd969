// SPDX-License-Identifier: BSD-3-Clause
#include "job/region_groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/util.h"
#include "recorder/perf_group.h"

bool groups_open(struct thread_groups *groups, struct table *table)
{
	struct sockaddr_un address;
	socklen_t length = perf_group_address(table, &address);
	const int on = 1;

	groups->table = table;
	groups->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	return groups->socket >= 0 &&
	       !setsockopt(groups->socket, SOL_SOCKET, SO_PASSCRED, &on, sizeof(on)) &&
	       !bind(groups->socket, (struct sockaddr *)&address, length);
}

void groups_close(struct thread_groups *groups)
{
	for (uint32_t slot = 0; slot < MAX_SLOTS; slot++)
		groups_drop(groups, slot);
	perf_group_close(groups->rank_clocks, (unsigned)groups->nr_rank_clocks);
	free(groups->rank_clocks);
	close(groups->socket);
}

/* Returns false if the group is not wanted. */
static bool keep(struct thread_groups *groups, struct thread_id thread,
		 const struct thread_group *group)
{
	if (!thread.serial && group->nr_fds == 1) {
		groups->rank_clocks = or_die(
			reallocarray(groups->rank_clocks, groups->nr_rank_clocks + 1, sizeof(int)));
		groups->rank_clocks[groups->nr_rank_clocks++] = group->fds[0];
		return true;
	}
	if (thread.slot >= MAX_SLOTS || group->nr_fds != groups->table->nr_events)
		return false;
	groups_drop(groups, thread.slot);
	groups->slots[thread.slot] = *group;
	return true;
}

/* Anyone can send to an abstract socket. The control buffer has room for no more than a group. */
static bool receive_one(struct thread_groups *groups)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(struct ucred)) +
			   CMSG_LEN(MAX_THREAD_EVENTS * sizeof(int))];
	} control;
	struct thread_id thread = { 0 };
	struct iovec body = { &thread, sizeof(thread) };
	struct msghdr message = { .msg_iov = &body,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control.bytes) };
	struct ucred sender = { .uid = (uid_t)-1 };
	struct thread_group group = { 0 };
	ssize_t length = recvmsg(groups->socket, &message, MSG_CMSG_CLOEXEC);

	if (length < 0)
		return false;
	for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part;
	     part = CMSG_NXTHDR(&message, part)) {
		if (part->cmsg_type == SCM_CREDENTIALS) {
			memcpy(&sender, CMSG_DATA(part), sizeof(sender));
		} else if (part->cmsg_type == SCM_RIGHTS) {
			group.nr_fds = (unsigned)((part->cmsg_len - CMSG_LEN(0)) / sizeof(int));
			memcpy(group.fds, CMSG_DATA(part), group.nr_fds * sizeof(int));
		}
	}
	group.serial = thread.serial;
	if (length != sizeof(thread) || sender.uid != getuid() || !keep(groups, thread, &group))
		perf_group_close(group.fds, group.nr_fds);
	return true;
}

void groups_receive(struct thread_groups *groups)
{
	for (unsigned i = 0; i < MAX_SLOTS && receive_one(groups); i++)
		;
}

bool groups_read(const struct thread_groups *groups, struct thread_id thread, uint64_t *counts)
{
	const struct thread_group *group = &groups->slots[thread.slot];

	return group->nr_fds && group->serial == thread.serial &&
	       perf_group_read(group->fds[0], counts, nr_perf_counts(groups->table));
}

void groups_drop(struct thread_groups *groups, uint32_t slot)
{
	struct thread_group *group = &groups->slots[slot];

	if (!group->nr_fds)
		return;
	perf_group_close(group->fds, group->nr_fds);
	group->nr_fds = 0;
}

double groups_ranks_cpu_ns(const struct thread_groups *groups)
{
	double sum = groups->nr_rank_clocks ? 0 : NAN;
	uint64_t counts[FIRST_EVENT_COUNT + 1];

	for (size_t i = 0; i < groups->nr_rank_clocks; i++)
		sum += perf_group_read(groups->rank_clocks[i], counts, FIRST_EVENT_COUNT + 1)
			       ? (double)counts[COUNT_CPU_NS]
			       : NAN;
	return sum;
}
