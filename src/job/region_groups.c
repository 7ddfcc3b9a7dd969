// SPDX-License-Identifier: BSD-3-Clause
#include "job/region_groups.h"

#include <arpa/inet.h>
#include <linux/filter.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "util/util.h"
#include "recorder/perf_group.h"

/*
 * Anyone can send to an abstract socket, and a descriptor can be slow to close. The filter drops
 * their messages while they are still the sender's.
 */
bool groups_open(struct thread_groups *groups, struct table *table)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ntohl(table->secret[0]), 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, sizeof(table->secret[0])),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ntohl(table->secret[1]), 0, 1),
		BPF_STMT(BPF_RET | BPF_K, sizeof(struct group_message)),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	const struct sock_fprog filter = { ZEN_COUNT(code), code };
	struct sockaddr_un address;
	socklen_t length = perf_group_address(table, &address);

	groups->table = table;
	groups->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	return groups->socket >= 0 &&
	       !setsockopt(groups->socket, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)) &&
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

static bool receive_one(struct thread_groups *groups)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_LEN(MAX_THREAD_EVENTS * sizeof(int))];
	} control;
	struct group_message text = { 0 };
	struct iovec body = { &text, sizeof(text) };
	struct msghdr message = { .msg_iov = &body,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control.bytes) };
	struct thread_group group = { 0 };

	if (recvmsg(groups->socket, &message, MSG_CMSG_CLOEXEC) < 0)
		return false;
	if (!CMSG_FIRSTHDR(&message))
		return true;
	group.serial = text.thread.serial;
	group.nr_fds = (unsigned)((control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int));
	memcpy(group.fds, CMSG_DATA(&control.header), group.nr_fds * sizeof(int));
	if (!keep(groups, text.thread, &group))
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
