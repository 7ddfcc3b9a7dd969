# SPDX-License-Identifier: BSD-3-Clause

run_tests = tests/run/choice.test tests/run/directory.test tests/run/launch.test \
	tests/run/pairs.test tests/run/peak.test tests/run/timeline.test

if BUILD_TOOL
TESTS += $(run_tests)
if HAVE_CMOCKA
TESTS += tests/run/kernels tests/run/sample_interval
check_PROGRAMS += tests/run/kernels tests/run/sample_interval
endif
endif

tests_run_kernels_SOURCES = src/probe/allowance.c src/probe/crew.c \
	src/probe/kernels.c tests/lib/check.h tests/run/kernels.c
tests_run_kernels_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_run_kernels_LDADD = libzen.a $(CMOCKA_LIBS)

tests_run_sample_interval_SOURCES = src/job/sample_interval.c tests/lib/check.h tests/run/sample_interval.c
tests_run_sample_interval_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_run_sample_interval_LDADD = $(CMOCKA_LIBS)

EXTRA_DIST += $(run_tests) tests/run/common.sh tests/run/odd_node.c tests/run/slurm.test \
	tests/run/stand-in.txt \
	tests/run/peak-version-1.json tests/run/run-version-1 \
	tests/run/run-version-2
