# SPDX-License-Identifier: BSD-3-Clause

zen_core_sources += \
	src/events/catalog.c \
	src/events/catalog.h \
	src/events/describe.c \
	src/events/describe.h \
	src/events/encode.c \
	src/events/encode.h \
	src/events/name.c \
	src/events/name.h \
	src/events/own_formula.c \
	src/events/own_formula.h \
	src/events/own_table.c \
	src/events/own_table.h \
	src/events/qualifier.c \
	src/events/qualifier.h \
	src/events/qualifier_parse.c \
	src/events/qualifier_parse.h \
	src/events/request.c \
	src/events/request.h \
	src/events/resolve.c \
	src/events/resolve.h \
	src/events/table_df.c \
	src/events/table_l3.c \
	src/events/table_portable.c \
	src/events/table_umc.c \
	src/events/tables.h \
	src/events/via.c \
	src/events/via.h
