# SPDX-License-Identifier: BSD-3-Clause

tool_sources += \
	$(zen_server_sources) \
	src/job/batch.c \
	src/job/batch.h \
	src/job/child.c \
	src/job/child.h \
	src/job/choice.c \
	src/job/choice.h \
	src/job/collector.c \
	src/job/collector.h \
	src/job/directory.c \
	src/job/directory.h \
	src/job/functions.c \
	src/job/functions.h \
	src/job/host.c \
	src/job/host.h \
	src/job/join.c \
	src/job/join.h \
	src/job/journal.c \
	src/job/journal.h \
	src/job/launch.c \
	src/job/launch.h \
	src/job/meter.c \
	src/job/meter.h \
	src/job/node_ranks.c \
	src/job/node_ranks.h \
	src/job/node_set.c \
	src/job/node_set.h \
	src/job/other_events.c \
	src/job/other_events.h \
	src/job/papi_names.c \
	src/job/papi_names.h \
	src/job/preload.c \
	src/job/preload.h \
	src/job/proc.c \
	src/job/proc.h \
	src/job/program.c \
	src/job/program.h \
	src/job/rank.c \
	src/job/rank.h \
	src/job/region_cells.c \
	src/job/region_cells.h \
	src/job/region_deltas.c \
	src/job/region_deltas.h \
	src/job/region_file.c \
	src/job/region_file.h \
	src/job/region_groups.c \
	src/job/region_groups.h \
	src/job/region_load.c \
	src/job/region_load.h \
	src/job/region_sums.c \
	src/job/region_sums.h \
	src/job/region_threads.c \
	src/job/region_threads.h \
	src/job/regions.c \
	src/job/regions.h \
	src/job/sample_interval.c \
	src/job/sample_interval.h \
	src/job/signal_probe.c \
	src/job/signal_probe.h \
	src/job/threads.c \
	src/job/threads.h \
	src/job/timeline.c \
	src/job/timeline.h \
	src/job/uncore.c \
	src/job/uncore.h

# Only the files that ask PAPI about names need its headers, which are there once it is configured.
libdir_from_bindir := $(shell realpath -ms --relative-to='$(bindir)' '$(libdir)')
job_cppflags = -DLIBDIR_FROM_BINDIR='"$(libdir_from_bindir)"' $(papi_names_cppflags)
papi_names_objects = $(foreach program,papi_amd_uncore tests_tool_modelled, \
	src/job/$(program)-other_events.$(OBJEXT) src/job/$(program)-papi_names.$(OBJEXT))
$(papi_names_objects): $(PAPI_CONFIGURED)
$(papi_names_objects): private papi_names_cppflags = $(PAPI_CPPFLAGS) $(PFM_CPPFLAGS)
LINT_CPPFLAGS += $(job_cppflags)

if BUILD_TOOL
benchmarks += bench/timeline
endif
EXTRA_PROGRAMS += bench/timeline
CLEANFILES += bench/timeline

bench_timeline_SOURCES = bench/bench.h bench/stand_in.c bench/stand_in.h bench/timeline.c \
	tests/fake/fixture.c
bench_timeline_CPPFLAGS = $(AM_CPPFLAGS) $(PAPI_CPPFLAGS)
$(bench_timeline_OBJECTS): $(PAPI_CONFIGURED)
