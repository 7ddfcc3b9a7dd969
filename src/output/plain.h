/* SPDX-License-Identifier: BSD-3-Clause */
/* A sheet as a table of plain text, with its notes. */
#ifndef ZEN_OUTPUT_PLAIN_H
#define ZEN_OUTPUT_PLAIN_H

#include <stdio.h>

#include "profile/sheet.h"

void plain_print(FILE *stream, const struct sheet *sheet);

#endif
