/* SPDX-License-Identifier: BSD-3-Clause */
/* The file that `peak` writes. docs/formats.md gives its format. */
#ifndef ZEN_PROFILE_PEAK_FILE_H
#define ZEN_PROFILE_PEAK_FILE_H

#include "base/error.h"
#include "profile/profile.h"

/* Gives @profile, which has its job already, its peak; and notes why that may not be the job's. */
bool peak_file_read(struct profile *profile, const char *path, struct zen_error *err);

#endif
