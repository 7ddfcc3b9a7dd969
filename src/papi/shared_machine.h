/* SPDX-License-Identifier: BSD-3-Clause */
/* The one machine that both components count on. */
#ifndef ZEN_PAPI_SHARED_MACHINE_H
#define ZEN_PAPI_SHARED_MACHINE_H

#include "machine/machine.h"

/*
 * Opens it and makes the trial opens, unless it is open; or returns NULL. Only PAPI's start-up and
 * shutdown, which have one thread, call these three.
 */
const struct zen_machine *zen_papi_machine_open(struct zen_error *err);
bool zen_papi_machine_is_surveyed(void);
void zen_papi_machine_close(void);

/* The machine, which this surveys on first use; NULL unless it is open. */
const struct zen_machine *zen_papi_machine(void);

#endif
