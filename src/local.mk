# SPDX-License-Identifier: BSD-3-Clause
# Each directory includes only those before it here.

# The core: the part that knows nothing of PAPI.
zen_core_sources =
include src/base/local.mk
include src/machine/local.mk
include src/events/local.mk
include src/backend/local.mk
include src/counting/local.mk
noinst_LIBRARIES += libzen.a
libzen_a_SOURCES = $(zen_core_sources)

include src/daemon/local.mk
include src/papi/local.mk

tool_sources =
include src/util/local.mk
include src/aliases/local.mk
include src/recorder/local.mk
include src/recorder/functions/local.mk
include src/symbols/local.mk
include src/profile/local.mk
include src/job/local.mk
include src/output/local.mk
include src/probe/local.mk
include src/cli/local.mk

tool_cppflags = $(AM_CPPFLAGS) $(JANSSON_CFLAGS) $(SYMBOLS_CPPFLAGS) $(own_cppflags) $(job_cppflags)
tool_libs = $(JANSSON_LIBS) $(SYMBOLS_LIBS) -lm -ldl

if BUILD_TOOL
bin_PROGRAMS += papi_amd_uncore
papi_amd_uncore_SOURCES = $(tool_sources)
papi_amd_uncore_CPPFLAGS = $(tool_cppflags)
papi_amd_uncore_LDADD = libzen.a $(tool_libs)
endif
