# SPDX-License-Identifier: BSD-3-Clause

aliases_sources = \
	src/aliases/full_name.h \
	src/aliases/lookup.c \
	src/aliases/lookup.h \
	src/aliases/other_names.c \
	src/aliases/other_names.h \
	src/aliases/other_tables.c \
	src/aliases/perf_syntax.c \
	src/aliases/perf_syntax.h \
	src/aliases/suggest.c \
	src/aliases/suggest.h
tool_sources += $(aliases_sources)
