# SPDX-License-Identifier: BSD-3-Clause

zen_core_sources += \
	src/base/bitmap.c \
	src/base/bitmap.h \
	src/base/clock.h \
	src/base/critical.h \
	src/base/descriptor.c \
	src/base/descriptor.h \
	src/base/error.c \
	src/base/error.h \
	src/base/flag.c \
	src/base/flag.h \
	src/base/launcher.c \
	src/base/launcher.h \
	src/base/relaxed.h \
	src/base/text.c \
	src/base/text.h
