/* SPDX-License-Identifier: BSD-3-Clause */
/* Loads the libpapi that is installed with the tool, and asks it what a name means. */
#ifndef ZEN_JOB_PAPI_NAMES_H
#define ZEN_JOB_PAPI_NAMES_H

#include <dlfcn.h>
#include <limits.h>
#include <papi.h>

#include "job/threads.h"

struct papi {
	void *library;
	char path[PATH_MAX];
};

/* Calls one of its functions, or of its libpfm4's. */
#define PAPI_CALL(papi, function, ...) \
	((typeof(&function))dlsym((papi)->library, #function))(__VA_ARGS__)

enum zen_status papi_open(struct papi *papi, struct zen_error *err);

/* Fails with the cause, or the nearest name, if PAPI cannot count @name here. */
enum zen_status papi_find(const struct papi *papi, const char *name, PAPI_event_info_t *info,
			  struct zen_error *err);

const char *papi_component_of(const struct papi *papi, const PAPI_event_info_t *info);

/* The perf events behind @name, which is a preset or a native event of the perf_event component. */
enum zen_status papi_formula(const struct papi *papi, const char *name,
			     const PAPI_event_info_t *info, struct thread_formula *formula,
			     struct zen_error *err);

#endif
