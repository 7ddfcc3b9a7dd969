/* SPDX-License-Identifier: BSD-3-Clause */
/* The Zen core formulas. Only own_formula.c and components/zen_presets read them. */
#ifndef ZEN_EVENTS_OWN_TABLE_H
#define ZEN_EVENTS_OWN_TABLE_H

#include "events/own_formula.h"

#define OWN_FLOP_EVENT 0x03

/* The last row has no generations. */
extern const struct zen_own_formula zen_own_formulas[];

#endif
