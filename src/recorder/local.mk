# SPDX-License-Identifier: BSD-3-Clause

# What the library and the tool share.
table_sources = \
	src/recorder/perf_group.c \
	src/recorder/perf_group.h \
	src/recorder/table.c \
	src/recorder/table.h

tool_sources += \
	$(table_sources) \
	src/recorder/attribution.c \
	src/recorder/attribution.h

recorder_sources = \
	$(table_sources) \
	src/recorder/account.c \
	src/recorder/account.h \
	src/recorder/hl_hook.h \
	src/recorder/kokkos.c \
	src/recorder/libpapi.c \
	src/recorder/libpapi.h \
	src/recorder/likwid.c \
	src/recorder/marks.c \
	src/recorder/openmp.c \
	src/recorder/recorder.h \
	src/recorder/stack.c \
	src/recorder/stack.h \
	src/recorder/thread.c \
	src/recorder/thread.h

# Lazy binding would call the loader from signal handlers. Threads may outlive a dlclose().
recorder_cflags = $(AM_CFLAGS) -fPIC -fvisibility=hidden
recorder_ldflags = -shared -Wl,-soname,libpapi_amd_uncore.so,-z,now,-z,nodelete,-z,defs,--as-needed
recorder_libs = -ldl

# Automake builds a shared library without libtool only if it takes it for a program.
recorderexecdir = $(libdir)
if BUILD_TOOL
recorderexec_PROGRAMS = libpapi_amd_uncore.so
include_HEADERS = src/recorder/papi_amd_uncore.h
endif
libpapi_amd_uncore_so_SOURCES = $(recorder_sources)
libpapi_amd_uncore_so_CFLAGS = $(recorder_cflags)
libpapi_amd_uncore_so_LDFLAGS = $(recorder_ldflags)
libpapi_amd_uncore_so_LDADD = $(recorder_libs)

if BUILD_TOOL
benchmarks += bench/recorder
endif
EXTRA_PROGRAMS += bench/recorder
CLEANFILES += bench/recorder

bench_recorder_SOURCES = bench/bench.h bench/recorder.c bench/stand_in.c bench/stand_in.h \
	tests/fake/fixture.c
bench_recorder_CPPFLAGS = $(AM_CPPFLAGS) $(PAPI_CPPFLAGS)
bench_recorder_LDADD = $(PAPI_STATIC_LIBS)
bench_recorder_DEPENDENCIES = $(PAPI_BUILT)
$(bench_recorder_OBJECTS): $(PAPI_CONFIGURED)
