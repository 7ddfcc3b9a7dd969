/* SPDX-License-Identifier: BSD-3-Clause */
/* A sheet for programs. docs/report.md has the fields. */
#ifndef ZEN_OUTPUT_EXPORT_H
#define ZEN_OUTPUT_EXPORT_H

#include <stdio.h>

#include "profile/sheet.h"

void export_json(FILE *stream, const struct sheet *sheet);
void export_csv(FILE *stream, const struct sheet *sheet);

#endif
