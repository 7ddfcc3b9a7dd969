# SPDX-License-Identifier: BSD-3-Clause

tool_sources += \
	src/profile/compare.c \
	src/profile/compare.h \
	src/profile/count.c \
	src/profile/count.h \
	src/profile/field.c \
	src/profile/field.h \
	src/profile/finish.c \
	src/profile/finish.h \
	src/profile/flat.c \
	src/profile/flat.h \
	src/profile/hl_directory.c \
	src/profile/hl_directory.h \
	src/profile/hl_events.c \
	src/profile/hl_events.h \
	src/profile/hl_file.c \
	src/profile/hl_file.h \
	src/profile/hl_import.c \
	src/profile/hl_import.h \
	src/profile/imbalance.c \
	src/profile/imbalance.h \
	src/profile/input.c \
	src/profile/input.h \
	src/profile/load.c \
	src/profile/load.h \
	src/profile/peak_file.c \
	src/profile/peak_file.h \
	src/profile/profile.c \
	src/profile/profile.h \
	src/profile/regions.c \
	src/profile/regions.h \
	src/profile/run_directory.c \
	src/profile/run_directory.h \
	src/profile/run_node.c \
	src/profile/run_node.h \
	src/profile/run_rank.c \
	src/profile/run_rank.h \
	src/profile/run_timeline.c \
	src/profile/run_timeline.h
