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
	src/job/join.c \
	src/job/join.h \
	src/job/journal.c \
	src/job/journal.h \
	src/job/launch.c \
	src/job/launch.h \
	src/job/libpapi.c \
	src/job/libpapi.h \
	src/job/meter.c \
	src/job/meter.h \
	src/job/node_set.c \
	src/job/node_set.h \
	src/job/pace.c \
	src/job/pace.h \
	src/job/proc.c \
	src/job/proc.h \
	src/job/rank.c \
	src/job/rank.h \
	src/job/roster.c \
	src/job/roster.h \
	src/job/stamp.c \
	src/job/stamp.h \
	src/job/threads.c \
	src/job/threads.h \
	src/job/timeline.c \
	src/job/timeline.h \
	src/job/uncore.c \
	src/job/uncore.h \
	src/job/witness.c \
	src/job/witness.h

if BUILD_TOOL
benchmarks += bench/timeline
endif
EXTRA_PROGRAMS += bench/timeline
CLEANFILES += bench/timeline

bench_timeline_SOURCES = bench/bench.h bench/stand_in.c bench/stand_in.h bench/timeline.c \
	tests/fake/fixture.c
bench_timeline_CPPFLAGS = $(AM_CPPFLAGS) $(PAPI_CPPFLAGS)
$(bench_timeline_OBJECTS): $(PAPI_CONFIGURED)
