# SPDX-License-Identifier: BSD-3-Clause

tool_sources += \
	src/symbols/selection.c \
	src/symbols/selection.h \
	src/symbols/server.h

if FUNCTIONS
tool_sources += \
	src/recorder/functions/message.c \
	src/symbols/decode.c \
	src/symbols/decode.h \
	src/symbols/elf_file.c \
	src/symbols/elf_file.h \
	src/symbols/plain_name.c \
	src/symbols/plain_name.h \
	src/symbols/planner.c \
	src/symbols/planner.h \
	src/symbols/server.c \
	src/symbols/warnings.c \
	src/symbols/warnings.h
endif

LINT_CPPFLAGS += $(SYMBOLS_CPPFLAGS)
