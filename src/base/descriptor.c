// SPDX-License-Identifier: BSD-3-Clause
#include "base/descriptor.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

/* No higher than select() needs for itself: each fork() copies the table up to the highest. */
int zen_descriptor_raise(int fd)
{
	struct rlimit limit = { 0 };
	int lowest, raised;

	getrlimit(RLIMIT_NOFILE, &limit);
	lowest = limit.rlim_cur / 2 < FD_SETSIZE ? (int)(limit.rlim_cur / 2) : FD_SETSIZE;
	raised = fd < lowest ? fcntl(fd, F_DUPFD_CLOEXEC, lowest) : -1;
	if (raised < 0)
		return fd;
	close(fd);
	return raised;
}

struct zen_descriptor zen_descriptor_keep(int fd)
{
	struct stat st = { 0 };

	fstat(fd, &st);
	return (struct zen_descriptor){ zen_descriptor_raise(fd), st.st_dev, st.st_ino };
}

bool zen_descriptor_is_ours(const struct zen_descriptor *descriptor)
{
	struct stat st;

	return descriptor->fd >= 0 && fstat(descriptor->fd, &st) == 0 &&
	       st.st_dev == descriptor->device && st.st_ino == descriptor->inode;
}

void zen_descriptor_close(struct zen_descriptor *descriptor)
{
	if (zen_descriptor_is_ours(descriptor))
		close(descriptor->fd);
	descriptor->fd = -1;
}
