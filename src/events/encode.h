/* SPDX-License-Identifier: BSD-3-Clause */
/* From a formula's event and mask, and the user's format fields, to perf_event_attr's bits. */
#ifndef ZEN_EVENTS_ENCODE_H
#define ZEN_EVENTS_ENCODE_H

#include "events/request.h"

/* Format fields given as qualifiers. */
struct zen_given {
	struct zen_config value;
	struct zen_config bits; /* those of each field that was given */
};

/* The format field that takes a run's mask. */
const char *zen_mask_name(enum zen_kind kind);

/* Whether @event is one of the sampled-latency events, which count only with sliceid=3. */
bool zen_is_sampled(const struct zen_machine *machine, enum zen_kind kind, uint64_t event);

/* Checks that the machine has @formula's PMU, and that its format can hold every run. */
enum zen_status zen_encode_check(const struct zen_machine *machine,
				 const struct zen_formula *formula, struct zen_error *err);

/* Sets @request's extra bits from @given and the event's defaults. Its formula must be chosen. */
enum zen_status zen_encode_extra(struct zen_request *request, const struct zen_machine *machine,
				 const struct zen_given *given, struct zen_error *err);

/* The whole configuration for instance @nth of @run, which is one of @request's. */
struct zen_config zen_encode(const struct zen_request *request, const struct zen_machine *machine,
			     const struct zen_run *run, unsigned nth);

#endif
