/* SPDX-License-Identifier: BSD-3-Clause */
/* The file that `peak` writes. docs/run.md gives its format. */
#ifndef ZEN_PROFILE_PEAK_FILE_H
#define ZEN_PROFILE_PEAK_FILE_H

#include "base/error.h"
#include "profile/sheet.h"

/* Gives @sheet, which has its job already, its peak; and notes why that may not be the job's. */
bool peak_file_read(struct sheet *sheet, const char *path, struct zen_error *err);

#endif
