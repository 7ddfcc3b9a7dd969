# SPDX-License-Identifier: BSD-3-Clause

# The adapter and the two vectors. PAPI's makefile compiles these into libpapi.
zen_papi_sources = \
	components/amd_df/amd_df.c \
	components/amd_l3/amd_l3.c \
	src/papi/adapter.h \
	src/papi/codes.c \
	src/papi/codes.h \
	src/papi/component.c \
	src/papi/eventset.c \
	src/papi/messages.c \
	src/papi/messages.h \
	src/papi/misuse.c \
	src/papi/misuse.h \
	src/papi/names.c \
	src/papi/overflow.c \
	src/papi/shared_machine.c \
	src/papi/shared_machine.h \
	src/papi/timer.c \
	src/papi/timer.h

EXTRA_DIST += $(zen_papi_sources)
