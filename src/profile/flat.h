/* SPDX-License-Identifier: BSD-3-Clause */
/* The flat view: where the bytes and the time went, whoever called. */
#ifndef ZEN_PROFILE_FLAT_H
#define ZEN_PROFILE_FLAT_H

#include "profile/profile.h"

/* Leaves a region for each name, of its self figures, the most bytes first. */
void profile_flatten(struct profile *profile);

#endif
