/* SPDX-License-Identifier: BSD-3-Clause */
/* The file that a command would run. */
#ifndef ZEN_JOB_PROGRAM_H
#define ZEN_JOB_PROGRAM_H

#include <limits.h>
#include <stdint.h>

/* Searches as execvp() does, and returns the errno that it would give. @found may stay empty. */
int program_find(char found[PATH_MAX], const char *program);

/* Changes when @found is built again, or any executable in @arguments, as after numactl. */
uint64_t program_hash(const char *found, char *const *arguments);

#endif
