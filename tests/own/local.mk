# SPDX-License-Identifier: BSD-3-Clause
# A thread's own events: the tool's table of them, and counting them in the guest.

own_tests = %D%/explain.test

if BUILD_TOOL
TESTS += $(own_tests)
papi_level_tests += $(own_tests)
check_PROGRAMS += %D%/injecting %D%/known %D%/threads
if HAVE_CMOCKA
TESTS += %D%/workload
check_PROGRAMS += %D%/workload
endif
endif

%C%_injecting_SOURCES = %D%/inject.c %D%/model.h
%C%_injecting_LDFLAGS = -Wl,--wrap=workload_run
%C%_injecting_LDADD = $(papi_amd_uncore_OBJECTS) $(papi_amd_uncore_LDADD)
%C%_injecting_DEPENDENCIES = $(papi_amd_uncore_OBJECTS) libzen.a

%C%_known_CPPFLAGS = $(AM_CPPFLAGS) $(PFM_CPPFLAGS)
%C%_known_LDADD = $(PFM_LIBS)
%C%_known_DEPENDENCIES = $(PAPI_BUILT)

%C%_threads_SOURCES = %D%/model.h %D%/threads.c
%C%_threads_CPPFLAGS = $(AM_CPPFLAGS) $(PAPI_CPPFLAGS)
%C%_threads_LDADD = $(PAPI_STATIC_LIBS)
%C%_threads_DEPENDENCIES = $(PAPI_BUILT)
$(%C%_known_OBJECTS) $(%C%_threads_OBJECTS): $(PAPI_CONFIGURED)

%C%_workload_SOURCES = src/probe/traffic.c src/probe/workload.c %D%/workload.c
%C%_workload_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
%C%_workload_LDADD = libzen.a $(CMOCKA_LIBS)

EXTRA_DIST += $(own_tests)
