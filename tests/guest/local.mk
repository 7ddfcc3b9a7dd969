# SPDX-License-Identifier: BSD-3-Clause
# Our components on the real driver. Each test boots guests, which run files of checks/.

guest_tests = %D%/milan.test %D%/rome.test %D%/genoa.test %D%/turin.test %D%/naples.test \
	%D%/demo.test
TESTS += $(guest_tests)

check_PROGRAMS += %D%/probe/probe
%C%_probe_probe_SOURCES = %D%/model.c %D%/model.h %D%/probe/events.c %D%/probe/main.c \
	%D%/probe/probe.h %D%/probe/system.c %D%/probe/threads.c
%C%_probe_probe_CPPFLAGS = $(AM_CPPFLAGS) $(PAPI_CPPFLAGS)
%C%_probe_probe_LDADD = $(PAPI_STATIC_LIBS)
%C%_probe_probe_DEPENDENCIES = $(PAPI_BUILT)
$(%C%_probe_probe_OBJECTS): $(PAPI_CONFIGURED)

EXTRA_DIST += $(guest_tests) %D%/checks %D%/common.sh %D%/helpers.sh %D%/run-checks %D%/traffic.c
