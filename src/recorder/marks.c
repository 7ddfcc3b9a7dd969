// SPDX-License-Identifier: BSD-3-Clause
/*
 * Our own two calls, and PAPI_hl's. libpapi's Fortran wrappers reach these through its PLT.
 * Outside run, PAPI_hl's go on to libpapi.
 */
#include "recorder/hl_hook.h"
#include "recorder/papi_amd_uncore.h"
#include "recorder/stack.h"

/* From papi.h, where they have never changed. */
#define PAPI_OK 0
#define PAPI_EINVAL (-1)
#define PAPI_LIB_VERSION 21
#define PAPI_MAJOR_AND_MINOR 0x7fff0000

int PAPI_get_opt(int option, void *value);
int PAPI_library_init(int version);
int PAPI_is_initialized(void);

#define FORWARD(function, ...)                            \
	({                                                \
		typeof(&function) next_ = NEXT(function); \
		next_ ? next_(__VA_ARGS__) : PAPI_OK;     \
	})

EXPORT void papi_amd_uncore_begin(const char *name)
{
	if (name)
		mark_begin(name);
}

EXPORT void papi_amd_uncore_end(const char *name)
{
	mark_end(name);
}

/* Our libpapi calls this first, for callers that preloading misses: libpapi.a's, and dlsym()'s. */
EXPORT bool papi_amd_uncore_hl(enum hl_call call, const char *region, int *result)
{
	if (!recorder_active())
		return false;
	*result = region || call == HL_OTHER ? PAPI_OK : PAPI_EINVAL;
	if (region && call == HL_BEGIN)
		mark_begin(region);
	if (region && call == HL_END && !mark_end(region))
		*result = PAPI_EINVAL;
	return true;
}

#define SERVE(function, call)                                  \
	EXPORT int function(const char *region)                \
	{                                                      \
		int result;                                    \
                                                               \
		if (papi_amd_uncore_hl(call, region, &result)) \
			return result;                         \
		return FORWARD(function, region);              \
	}

SERVE(PAPI_hl_region_begin, HL_BEGIN)
SERVE(PAPI_hl_region_end, HL_END)
SERVE(PAPI_hl_read, HL_OTHER)

/* A program may go on to PAPI's low-level calls, which PAPI_hl would have initialised. */
EXPORT int PAPI_hl_stop(void)
{
	if (!recorder_active())
		return FORWARD(PAPI_hl_stop);
	if (!FORWARD(PAPI_is_initialized))
		FORWARD(PAPI_library_init,
			FORWARD(PAPI_get_opt, PAPI_LIB_VERSION, NULL) & PAPI_MAJOR_AND_MINOR);
	return PAPI_OK;
}
