/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Lets the recorder serve the calls of PAPI_hl that preloading cannot reach: those that are linked
 * from libpapi.a, and those that are found with dlsym(), as by Python's ctypes. Our build of PAPI
 * starts each of PAPI_hl's four functions with one of these macros.
 */
#ifndef ZEN_RECORDER_HL_HOOK_H
#define ZEN_RECORDER_HL_HOOK_H

#include <stdbool.h>

enum hl_call {
	HL_BEGIN,
	HL_END,
	HL_OTHER,
};

/*
 * Returns whether the process is under run, and then sets @result. It is weak, so it is NULL
 * unless the recorder is loaded.
 */
bool papi_amd_uncore_hl(enum hl_call call, const char *region, int *result)
	__attribute__((weak, visibility("default")));

#define HL_HOOK(call, region)                                                         \
	do {                                                                          \
		int result_;                                                          \
                                                                                      \
		if (papi_amd_uncore_hl && papi_amd_uncore_hl(call, region, &result_)) \
			return result_;                                               \
	} while (0)

#endif
