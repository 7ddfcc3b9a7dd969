# SPDX-License-Identifier: BSD-3-Clause

report_tests = tests/report/browser.test \
	tests/report/damage.test tests/report/drawn.test tests/report/flags.test \
	tests/report/nodes.test \
	tests/report/papi.test tests/report/plots.test tests/report/text.test \
	tests/report/stored.test tests/report/strays.test tests/report/threads.test \
	tests/report/views.test

if BUILD_TOOL
TESTS += $(report_tests)
papi_level_tests += tests/report/papi.test
check_PROGRAMS += tests/report/flag_table tests/report/marking

benchmarks += bench/report
EXTRA_PROGRAMS += bench/report
CLEANFILES += bench/report
endif

tests_report_flag_table_SOURCES = tests/report/flag_table.c src/base/flag.c src/base/text.c
tests_report_flag_table_CPPFLAGS = $(AM_CPPFLAGS)

tests_report_marking_SOURCES = tests/report/marking.c
tests_report_marking_CPPFLAGS = $(AM_CPPFLAGS) $(PAPI_CPPFLAGS)
tests_report_marking_LDADD = $(PAPI_STATIC_LIBS) $(FAKE_LIBS) -lm
tests_report_marking_DEPENDENCIES = $(PAPI_BUILT) tests/fake/libfake.a

bench_report_SOURCES = bench/bench.h bench/report.c
bench_report_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS) $(PAPI_CPPFLAGS)
bench_report_LDADD = $(JANSSON_LIBS) -lm

$(tests_report_marking_OBJECTS) $(bench_report_OBJECTS): $(PAPI_CONFIGURED)

EXTRA_DIST += $(report_tests) tests/report/common.sh tests/report/draw.awk tests/report/hl.awk
