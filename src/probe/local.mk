# SPDX-License-Identifier: BSD-3-Clause

tool_sources += \
	src/probe/allowance.c \
	src/probe/allowance.h \
	src/probe/crew.c \
	src/probe/crew.h \
	src/probe/dram_check.c \
	src/probe/dram_check.h \
	src/probe/kernels.c \
	src/probe/kernels.h \
	src/probe/loops.inc \
	src/probe/traffic.c \
	src/probe/traffic.h \
	src/probe/workload.c \
	src/probe/workload.h

if BUILD_TOOL
benchmarks += $(top_srcdir)/bench/peak
endif
EXTRA_DIST += bench/peak
