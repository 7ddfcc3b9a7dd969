# SPDX-License-Identifier: BSD-3-Clause

tool_sources = \
	src/tool/capture.c \
	src/tool/cli.c \
	src/tool/cli.h \
	src/tool/doctor.c \
	src/tool/explain.c \
	src/tool/figure.c \
	src/tool/figure.h \
	src/tool/list.c \
	src/tool/lookup.c \
	src/tool/lookup.h \
	src/tool/main.c \
	src/tool/meter.c \
	src/tool/meter.h \
	src/tool/nearest.c \
	src/tool/nearest.h \
	src/tool/node.c \
	src/tool/node.h \
	src/tool/notes.c \
	src/tool/notes.h \
	src/tool/records.c \
	src/tool/records.h \
	src/tool/rivals.c \
	src/tool/rivals.h \
	src/tool/stat.c \
	src/tool/sweep.c \
	src/tool/sweep.h \
	src/tool/table.c \
	src/tool/table.h \
	src/tool/terminal.c \
	src/tool/terminal.h \
	src/tool/trial.c \
	src/tool/trial.h \
	src/tool/verify.c \
	src/tool/watch.c \
	src/tool/watch.h
tool_cppflags = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
tool_libs = $(JANSSON_LIBS) -lm

if BUILD_TOOL
bin_PROGRAMS += papi_amd_uncore
papi_amd_uncore_SOURCES = $(tool_sources)
papi_amd_uncore_CPPFLAGS = $(tool_cppflags)
papi_amd_uncore_LDADD = libzen.a $(tool_libs)
endif
