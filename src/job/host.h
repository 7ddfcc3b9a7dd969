/* SPDX-License-Identifier: BSD-3-Clause */
/* Where and when, for the files that users keep. */
#ifndef ZEN_JOB_HOST_H
#define ZEN_JOB_HOST_H

#include <jansson.h>
#include <stdint.h>

const char *host_name(void);

/* Tells apart nodes that have one name, as containers and guests may. Empty if it is not known. */
const char *host_boot_id(void);

uint64_t host_unix_ns(void);

/* A number that no other call gives, on any node. */
uint64_t host_unique_id(void);

/* A new start record, with what every file of @launch begins with. @began is by zen_now(). */
json_t *host_start_record(const char *launch, uint64_t began);

#endif
