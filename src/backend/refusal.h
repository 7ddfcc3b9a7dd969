/* SPDX-License-Identifier: BSD-3-Clause */
/* What the kernel means when it refuses a counter. */
#ifndef ZEN_BACKEND_REFUSAL_H
#define ZEN_BACKEND_REFUSAL_H

#include "machine/machine.h"

/* Turns @error, an errno from opening a counter on @instance, into its cause and remedy. */
enum zen_status zen_refusal_explain(const struct zen_machine *machine,
				    const struct zen_instance *instance, int error,
				    struct zen_error *err);

#endif
