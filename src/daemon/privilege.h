/* SPDX-License-Identifier: BSD-3-Clause */
/* Giving up all that the service does not need. */
#ifndef ZEN_DAEMON_PRIVILEGE_H
#define ZEN_DAEMON_PRIVILEGE_H

#include <stdbool.h>

#include "base/error.h"

/*
 * Root becomes the service's user, or nobody if there is none. Keeps at most one capability, the
 * least that can count here, and sets @kept to its name. Nothing can be regained afterwards.
 */
enum zen_status zen_privilege_drop(const char **kept, struct zen_error *err);

/* Whether the kernel lets this process count a whole CPU. */
bool zen_privilege_suffices(void);

#endif
