# SPDX-License-Identifier: BSD-3-Clause

zen_core_sources += \
	src/backend/backend.c \
	src/backend/backend.h \
	src/backend/client.c \
	src/backend/client.h \
	src/backend/perf.c \
	src/backend/perf.h \
	src/backend/protocol.c \
	src/backend/protocol.h \
	src/backend/refusal.c \
	src/backend/refusal.h
