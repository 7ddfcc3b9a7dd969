# SPDX-License-Identifier: BSD-3-Clause

zen_core_sources += \
	src/counting/access.c \
	src/counting/access.h \
	src/counting/cause.c \
	src/counting/cause.h \
	src/counting/channel_set.c \
	src/counting/channel_set.h \
	src/counting/demand.c \
	src/counting/demand.h \
	src/counting/estimate.c \
	src/counting/estimate.h \
	src/counting/evlist.c \
	src/counting/evlist.h \
	src/counting/group.c \
	src/counting/group.h \
	src/counting/other_users.c \
	src/counting/other_users.h \
	src/counting/own_counter.c \
	src/counting/own_counter.h \
	src/counting/ownership.c \
	src/counting/ownership.h \
	src/counting/process.c \
	src/counting/process.h \
	src/counting/reader.c \
	src/counting/reader.h \
	src/counting/schedule.c \
	src/counting/schedule.h \
	src/counting/set.c \
	src/counting/set.h \
	src/counting/set_read.c \
	src/counting/set_schedule.c \
	src/counting/set_state.h \
	src/counting/snapshot.c \
	src/counting/snapshot.h \
	src/counting/sum.c \
	src/counting/sum.h \
	src/counting/weights.c \
	src/counting/weights.h
