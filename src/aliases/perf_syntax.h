/* SPDX-License-Identifier: BSD-3-Clause */
/* Events as perf takes them, such as amd_l3/event=0x4,umask=0xff/, spelt as PAPI takes them. */
#ifndef ZEN_ALIASES_PERF_SYNTAX_H
#define ZEN_ALIASES_PERF_SYNTAX_H

#include "events/request.h"

/* Modifiers that change only how perf schedules or reads an event. */
#define PERF_IDLE_MODIFIERS "DSWbe"

/*
 * Writes to @name the event of *@component that counts what perf counts for @typed. Our own
 * qualifiers may follow the closing slash. *@component is set even if the PMU is missing.
 */
enum zen_status perf_syntax_translate(char *name, size_t size, enum zen_component *component,
				      const struct zen_machine *machine, const char *typed,
				      struct zen_error *err);

/* Appends to @name the qualifiers that select PMU amd_umc_@number alone. */
enum zen_status append_controller_scope(char *name, size_t size, const struct zen_machine *machine,
					unsigned number, struct zen_error *err);

#endif
