# SPDX-License-Identifier: BSD-3-Clause
# The real driver, in emulated guests. guests.test finds its parts by their names.

long_tests += %D%/guests.test
release_tests += %D%/demo.test %D%/other-kernel.test

check_PROGRAMS += %D%/probe/probe
%C%_probe_probe_SOURCES = %D%/model.c %D%/model.h %D%/probe/events.c %D%/probe/main.c \
	%D%/probe/probe.h %D%/probe/system.c %D%/probe/threads.c
%C%_probe_probe_CPPFLAGS = $(AM_CPPFLAGS) $(PAPI_CPPFLAGS)
%C%_probe_probe_LDADD = $(PAPI_STATIC_LIBS)
%C%_probe_probe_DEPENDENCIES = $(PAPI_BUILT)
$(%C%_probe_probe_OBJECTS): $(PAPI_CONFIGURED)

EXTRA_DIST += %D%/checks %D%/common.sh %D%/guests.test %D%/helpers.sh %D%/part.sh \
	%D%/regions.c %D%/run-parts %D%/traffic.c $(wildcard $(srcdir)/tests/*/*.guest)
