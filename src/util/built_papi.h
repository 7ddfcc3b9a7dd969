/* SPDX-License-Identifier: BSD-3-Clause */
/* What the PAPI that was built with this tool can do with a thread's own events. */
#ifndef ZEN_UTIL_BUILT_PAPI_H
#define ZEN_UTIL_BUILT_PAPI_H

#include "events/own_formula.h"

/*
 * Fails, naming the release that is needed, if this PAPI does not know @processor, a Zen. Its
 * perf_event component then counts nothing, not even by a raw name. A PAPI that was built with a
 * libpfm4 other than its own never fails here: its version does not tell what that one knows.
 */
enum zen_status own_papi_knows(const struct zen_processor *processor, struct zen_error *err);

/* Fails, with the reason, unless this PAPI's table has a preset for @quantity on @processor. */
enum zen_status own_papi_has_preset(const struct zen_processor *processor,
				    enum zen_own_quantity quantity, struct zen_error *err);

#endif
