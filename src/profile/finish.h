/* SPDX-License-Identifier: BSD-3-Clause */
/* The last step of reading a job: from its sums to what a report shows. */
#ifndef ZEN_PROFILE_FINISH_H
#define ZEN_PROFILE_FINISH_H

#include "profile/profile.h"

/* Puts the rows in the order of the view, and gives them and the job their flags and notes. */
void profile_finish(struct profile *profile);

#endif
