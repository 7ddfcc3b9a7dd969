# SPDX-License-Identifier: BSD-3-Clause
# make bench. docs/performance.md gives the figures.

core_benchmarks = bench/cost bench/crowd bench/scale bench/accuracy
benchmarks += $(core_benchmarks)
EXTRA_PROGRAMS += $(core_benchmarks)
CLEANFILES += $(core_benchmarks)

bench_cost_SOURCES = bench/bench.h bench/cost.c bench/stand_in.c bench/stand_in.h \
	tests/fake/fixture.c $(service_host_sources)
bench_cost_CPPFLAGS = $(AM_CPPFLAGS) $(PAPI_CPPFLAGS)
bench_cost_LDADD = $(PAPI_STATIC_LIBS)
bench_cost_DEPENDENCIES = $(PAPI_BUILT)

bench_accuracy_SOURCES = bench/accuracy.c bench/bench.h tests/lib/draw.h $(fake_traffic_sources)
bench_accuracy_CPPFLAGS = $(AM_CPPFLAGS) $(PAPI_CPPFLAGS)
bench_accuracy_LDADD = libzen.a $(FAKE_LIBS) -lm
bench_accuracy_DEPENDENCIES = libzen.a tests/fake/libfake.a

bench_crowd_SOURCES = bench/bench.h bench/crowd.c
bench_crowd_CPPFLAGS = $(AM_CPPFLAGS) $(PAPI_CPPFLAGS)
bench_crowd_LDADD = $(PAPI_STATIC_LIBS) $(FAKE_LIBS)
bench_crowd_DEPENDENCIES = $(PAPI_BUILT) tests/fake/libfake.a

bench_scale_SOURCES = bench/bench.h bench/scale.c
bench_scale_CPPFLAGS = $(AM_CPPFLAGS) $(PAPI_CPPFLAGS)
bench_scale_LDADD = $(PAPI_STATIC_LIBS) $(FAKE_LIBS)
bench_scale_DEPENDENCIES = $(PAPI_BUILT) tests/fake/libfake.a

$(bench_cost_OBJECTS) $(bench_accuracy_OBJECTS) $(bench_crowd_OBJECTS) $(bench_scale_OBJECTS): \
	$(PAPI_CONFIGURED)

.PHONY: bench
bench: all
	@$(MAKE) --no-print-directory $(benchmarks)
	@for program in $(benchmarks); do \
		top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' $$program || exit; done
