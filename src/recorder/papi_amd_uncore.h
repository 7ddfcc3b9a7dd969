/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Marks a program's regions for "papi_amd_uncore run". Link with -lpapi_amd_uncore. In any other
 * run these do nothing.
 */
#ifndef PAPI_AMD_UNCORE_H
#define PAPI_AMD_UNCORE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Regions nest, and each thread has its own. The name is copied. */
void papi_amd_uncore_begin(const char *name);

/* Ends the innermost region, whose name is @name. A NULL @name is not checked. */
void papi_amd_uncore_end(const char *name);

#ifdef __cplusplus
}
#endif

#endif
