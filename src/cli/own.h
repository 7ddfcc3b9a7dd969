/* SPDX-License-Identifier: BSD-3-Clause */
/* What explain, verify and doctor say of a thread's own events. */
#ifndef ZEN_CLI_OWN_H
#define ZEN_CLI_OWN_H

#include "events/own_formula.h"
#include "machine/machine.h"
#include "util/terminal.h"

/* explain, for the machine in @capture, or this one if that is NULL. Returns the exit status. */
int own_explain(const char *capture, enum zen_own_quantity quantity);

/* verify --own, with @size bytes of memory, a multiple of 4096. Returns the exit status. */
int own_verify(const struct zen_machine *machine, size_t size);

/* doctor's line on whether they can be counted, and with this PAPI. Nothing unless it is a Zen. */
void own_doctor_show(const struct terminal *out, int margin, const struct zen_machine *machine);

/* doctor's offer of them, if they can be counted and the node's L3 or DRAM traffic cannot. */
void own_doctor_offer(const struct terminal *out, int margin, const struct zen_machine *machine);

#endif
