/* SPDX-License-Identifier: BSD-3-Clause */
/* Where and when, for the files that users keep. */
#ifndef ZEN_JOB_STAMP_H
#define ZEN_JOB_STAMP_H

#include <jansson.h>
#include <stdint.h>

const char *stamp_host(void);

/* Tells apart nodes that have one name, as containers and guests may. Empty if it is not known. */
const char *stamp_boot_id(void);

uint64_t stamp_unix_ns(void);

/* A number that no other call gives, on any node. */
uint64_t stamp_unique(void);

/* A new start record, with what every file of @launch begins with. @began is by zen_now(). */
json_t *stamp_start(const char *launch, uint64_t began);

#endif
