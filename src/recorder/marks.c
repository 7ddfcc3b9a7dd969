// SPDX-License-Identifier: BSD-3-Clause
/*
 * Our own two calls, and PAPI_hl's. libpapi's Fortran wrappers reach these through its PLT.
 * Outside run, PAPI_hl's go on to libpapi.
 */
#include "recorder/hl_hook.h"
#include "recorder/papi_amd_uncore.h"
#include "recorder/stack.h"

EXPORT void papi_amd_uncore_begin(const char *name)
{
	if (name)
		mark_begin(name);
}

EXPORT void papi_amd_uncore_end(const char *name)
{
	mark_end(name);
}

static int serve(enum hl_call call, const char *region)
{
	if (!region && call != HL_STOP)
		return PAPI_EINVAL;
	if (call == HL_BEGIN)
		mark_begin(region);
	return call == HL_END && !mark_end(region) ? PAPI_EINVAL : PAPI_OK;
}

EXPORT hl_hook_fn papi_amd_uncore_hl;
int papi_amd_uncore_hl(enum hl_call call, const char *region, int *result)
{
	if (!recorder_active())
		return false;
	*result = serve(call, region);
	return true;
}

#define SERVE(function, call)                                             \
	EXPORT int function(const char *region)                           \
	{                                                                 \
		if (recorder_active())                                    \
			return serve(call, region);                       \
		return NEXT(function) ? NEXT(function)(region) : PAPI_OK; \
	}

SERVE(PAPI_hl_region_begin, HL_BEGIN)
SERVE(PAPI_hl_region_end, HL_END)
SERVE(PAPI_hl_read, HL_READ)

/* A program may go on to PAPI's low-level calls, which PAPI_hl would have initialised. */
EXPORT int PAPI_hl_stop(void)
{
	if (!recorder_active())
		return NEXT(PAPI_hl_stop) ? NEXT(PAPI_hl_stop)() : PAPI_OK;
	libpapi_init();
	return PAPI_OK;
}
