/* SPDX-License-Identifier: BSD-3-Clause */
/* What one user may take of the service. docs/admin.md has the same table. */
#ifndef ZEN_DAEMON_QUOTA_H
#define ZEN_DAEMON_QUOTA_H

#include <stdbool.h>
#include <stddef.h>

#define ZEN_USER_CONNECTIONS 8192
#define ZEN_USER_GROUPS 2048
#define ZEN_USER_RATE 50000   /* requests a second, */
#define ZEN_USER_BURST 250000 /* after this many at full speed */
#define ZEN_CONNECTION_HANDLES 2048

/* Descriptors, of which the kernel allows the service only so many. */
struct zen_quota {
	size_t left;
	bool contested; /* by more than one user */
};

/* Adds @count to a user's @share, unless that would leave the others less than this user has. */
static inline bool zen_quota_take(struct zen_quota *quota, size_t *share, size_t count)
{
	if (count > quota->left || (quota->contested && *share + count > quota->left - count))
		return false;
	quota->left -= count;
	*share += count;
	return true;
}

static inline void zen_quota_give(struct zen_quota *quota, size_t *share, size_t count)
{
	quota->left += count;
	*share -= count;
}

#endif
