# SPDX-License-Identifier: BSD-3-Clause
# A second build of the recorder, for run --functions: only this one stands in for libc's signal
# functions. It has the recorder's soname, so it serves a program that is linked with that too, and
# so it stays out of ldconfig's sight. Its sources come last, for the order of the destructors.

functions_sources = \
	src/recorder/functions/ask.c \
	src/recorder/functions/ask.h \
	src/recorder/functions/calls.c \
	src/recorder/functions/calls.h \
	src/recorder/functions/functions.c \
	src/recorder/functions/hazards.c \
	src/recorder/functions/jumps.c \
	src/recorder/functions/libc.c \
	src/recorder/functions/libc.h \
	src/recorder/functions/message.c \
	src/recorder/functions/message.h \
	src/recorder/functions/object.c \
	src/recorder/functions/object.h \
	src/recorder/functions/plan.h \
	src/recorder/functions/raw.h \
	src/recorder/functions/signal_stack.c \
	src/recorder/functions/signal_stack.h \
	src/recorder/functions/signals.c \
	src/recorder/functions/signals.h \
	src/recorder/functions/thread.c \
	src/recorder/functions/thread.h \
	src/recorder/functions/traps.c \
	src/recorder/functions/traps.h

functionsexecdir = $(pkglibdir)/functions
if BUILD_TOOL
if FUNCTIONS
functionsexec_PROGRAMS = papi-amd-uncore/functions/libpapi_amd_uncore.so
endif
endif
papi_amd_uncore_functions_libpapi_amd_uncore_so_SOURCES = $(recorder_sources) $(functions_sources)
papi_amd_uncore_functions_libpapi_amd_uncore_so_CFLAGS = $(recorder_cflags)
papi_amd_uncore_functions_libpapi_amd_uncore_so_LDFLAGS = $(recorder_ldflags)
papi_amd_uncore_functions_libpapi_amd_uncore_so_LDADD = $(recorder_libs)
