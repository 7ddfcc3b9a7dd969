/* SPDX-License-Identifier: BSD-3-Clause */
/* Looks for traffic or work that is spread unevenly. Each gives the job one note, on the worst. */
#ifndef ZEN_PROFILE_IMBALANCE_H
#define ZEN_PROFILE_IMBALANCE_H

#include "profile/profile.h"

void note_uneven_channels(struct profile *profile);
void note_slow_rank(struct profile *profile);

#endif
