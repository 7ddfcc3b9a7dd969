# SPDX-License-Identifier: BSD-3-Clause

recorder_tests = %D%/interfaces.test %D%/program.test %D%/regions.test

if BUILD_TOOL
TESTS += $(recorder_tests)
if HAVE_CMOCKA
TESTS += %D%/attribution
check_PROGRAMS += %D%/attribution
endif
endif

%C%_attribution_SOURCES = src/recorder/attribution.c src/recorder/table.c src/util/util.c \
	tests/lib/check.h %D%/attribution.c
%C%_attribution_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS) $(JANSSON_CFLAGS)
%C%_attribution_LDADD = libzen.a $(CMOCKA_LIBS) $(JANSSON_LIBS) -lm

EXTRA_DIST += $(recorder_tests) %D%/common.sh %D%/fake_papi.c %D%/kokkos.cc %D%/likwid.f90 \
	%D%/phases.c %D%/script.c
