/* SPDX-License-Identifier: BSD-3-Clause */
/* Opens the machine that a command is about. */
#ifndef ZEN_UTIL_NODE_H
#define ZEN_UTIL_NODE_H

#include <sys/resource.h>

#include "machine/machine.h"

/*
 * Surveys the machine in @capture, with no perf call; or if that is NULL, surveys this one and
 * makes the components' trial opens. Complains and returns NULL if it cannot be read, or
 * PAPI_AMD_UNCORE_ROOT describes another.
 */
struct zen_machine *node_open(const char *capture);

/* The same, for a command that counts nothing: no permission, or such a root, is only told of. */
struct zen_machine *node_open_to_describe(const char *capture);

/* Lets this process open as many descriptors as it may. Returns the limits that it had. */
struct rlimit node_raise_descriptor_limit(void);

#endif
