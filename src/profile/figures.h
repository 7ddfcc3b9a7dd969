/* SPDX-License-Identifier: BSD-3-Clause */
/* From a sheet's sums to the figures that it shows. */
#ifndef ZEN_PROFILE_FIGURES_H
#define ZEN_PROFILE_FIGURES_H

#include "profile/sheet.h"

/* As in the JSON and the CSV. */
const char *field_name(enum field field);

/* Whether @field is a count, and not a measure with a fraction. */
bool field_is_whole(enum field field);

/* Whether all that @field needs was counted in some row. */
bool field_is_counted(const struct sheet *sheet, enum field field);

/* Whether an event behind it is unconfirmed, only approximates it, or is of part of the node. */
bool slot_is_qualified(const struct sheet *sheet, enum slot slot);
bool field_is_qualified(const struct sheet *sheet, enum field field);

/* Whether an event behind @field is unconfirmed. */
bool field_is_unconfirmed(const struct sheet *sheet, enum field field);

/* Whether some row has @slot. */
bool slot_is_counted(const struct sheet *sheet, enum slot slot);

/* Gives every row its fields and its notes. */
void figures_finish(struct sheet *sheet);

#endif
