/* SPDX-License-Identifier: BSD-3-Clause */
/* An event's name with its component's prefix, as PAPI takes it. */
#ifndef ZEN_ALIASES_FULL_NAME_H
#define ZEN_ALIASES_FULL_NAME_H

#include <stdio.h>
#include <string.h>

#include "events/request.h"

#define FULL_NAME_MAX (ZEN_NAME_MAX + sizeof("amd_l3:::"))

static inline void full_name(char full[FULL_NAME_MAX], enum zen_component component,
			     const char *name)
{
	snprintf(full, FULL_NAME_MAX, "%s:::%s", zen_component_name(component), name);
}

/* What follows the prefix in a name that full_name() wrote. */
static inline const char *bare_name(const char *full)
{
	return strchr(full, ':') + strlen(":::");
}

#endif
