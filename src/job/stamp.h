/* SPDX-License-Identifier: BSD-3-Clause */
/* Where and when, for the files that users keep. */
#ifndef ZEN_JOB_STAMP_H
#define ZEN_JOB_STAMP_H

#include <stdint.h>

const char *stamp_host(void);

/* Tells apart nodes that have one name, as containers and guests may. Empty if it is not known. */
const char *stamp_boot_id(void);

uint64_t stamp_unix_ns(void);

#endif
