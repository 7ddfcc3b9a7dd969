# SPDX-License-Identifier: BSD-3-Clause

tool_sources += \
	src/profile/figures.c \
	src/profile/figures.h \
	src/profile/hl_directory.c \
	src/profile/hl_directory.h \
	src/profile/hl_file.c \
	src/profile/hl_file.h \
	src/profile/input.c \
	src/profile/input.h \
	src/profile/peak_file.c \
	src/profile/peak_file.h \
	src/profile/recipe.c \
	src/profile/recipe.h \
	src/profile/record.c \
	src/profile/record.h \
	src/profile/remarks.c \
	src/profile/remarks.h \
	src/profile/run_directory.c \
	src/profile/run_directory.h \
	src/profile/run_node.c \
	src/profile/run_node.h \
	src/profile/run_rank.c \
	src/profile/run_rank.h \
	src/profile/sheet.c \
	src/profile/sheet.h \
	src/profile/tally.c \
	src/profile/tally.h \
	src/profile/timeline.c \
	src/profile/timeline.h \
	src/profile/visit.c \
	src/profile/visit.h
