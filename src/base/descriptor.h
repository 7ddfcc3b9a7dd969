/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Descriptors that we keep inside another's program. It may close them all and open its own, so
 * ours take high numbers, and are recognised before they are closed or changed.
 */
#ifndef ZEN_BASE_DESCRIPTOR_H
#define ZEN_BASE_DESCRIPTOR_H

#include <stdbool.h>
#include <sys/types.h>

/* Moves @fd, which must be close-on-exec, to a high number if one is free. Returns its number. */
int zen_descriptor_raise(int fd);

/* A descriptor of a file or socket. Counters share one inode, so perf.h recognises those. */
struct zen_descriptor {
	int fd; /* -1 for none */
	dev_t device;
	ino_t inode;
};

/* Raises @fd, and notes what it refers to. */
struct zen_descriptor zen_descriptor_keep(int fd);

/* Whether it still refers to that. */
bool zen_descriptor_is_ours(const struct zen_descriptor *descriptor);

/* Closes it if it is still ours, and leaves none. */
void zen_descriptor_close(struct zen_descriptor *descriptor);

#endif
