/* SPDX-License-Identifier: BSD-3-Clause */
/* The words for a row's remarks. */
#ifndef ZEN_PROFILE_REMARKS_H
#define ZEN_PROFILE_REMARKS_H

#include "profile/sheet.h"

/* Gives @row, which has its fields, a note for each of its remarks. */
void remarks_write(const struct sheet *sheet, struct sheet_row *row);

#endif
