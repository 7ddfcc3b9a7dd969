/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Lets the recorder serve the calls of PAPI_hl that preloading cannot reach: those that are linked
 * from libpapi.a, and those that are found with dlsym(), as by Python's ctypes. Our build of PAPI
 * starts each of PAPI_hl's four functions with HL_HOOK(). Old programs hold copies of this, so it
 * must never change.
 */
#ifndef ZEN_RECORDER_HL_HOOK_H
#define ZEN_RECORDER_HL_HOOK_H

#include <dlfcn.h>

#define HL_HOOK_SYMBOL "papi_amd_uncore_hl"

enum hl_call {
	HL_BEGIN,
	HL_END,
	HL_READ,
	HL_STOP,
};

/* Returns whether the process is under run, and then sets @result. */
typedef int hl_hook_fn(enum hl_call call, const char *region, int *result);

/*
 * A null handle is RTLD_DEFAULT, which needs _GNU_SOURCE. After a stop, a program may go on to the
 * low-level calls, which PAPI_hl would have initialised.
 */
#define HL_HOOK(call, region)                                          \
	do {                                                           \
		static hl_hook_fn *volatile hook_;                     \
		static int looked_;                                    \
		int result_;                                           \
                                                                       \
		if (!__atomic_load_n(&looked_, __ATOMIC_ACQUIRE) &&    \
		    !(hook_ = (hl_hook_fn *)dlsym(0, HL_HOOK_SYMBOL))) \
			dlerror();                                     \
		__atomic_store_n(&looked_, 1, __ATOMIC_RELEASE);       \
		if (!hook_ || !hook_(call, region, &result_))          \
			break;                                         \
		if ((call) == HL_STOP && !PAPI_is_initialized())       \
			PAPI_library_init(PAPI_VER_CURRENT);           \
		return result_;                                        \
	} while (0)

#endif
