# SPDX-License-Identifier: BSD-3-Clause

# machine, events and counting, with their headers: the part that knows nothing of PAPI.
zen_core_sources = \
	src/counting/access.c \
	src/counting/access.h \
	src/counting/claim.c \
	src/counting/claim.h \
	src/counting/estimate.c \
	src/counting/estimate.h \
	src/counting/group.c \
	src/counting/group.h \
	src/counting/perf.c \
	src/counting/perf.h \
	src/counting/plan.c \
	src/counting/plan.h \
	src/counting/process.c \
	src/counting/process.h \
	src/counting/set.c \
	src/counting/set.h \
	src/counting/tap.c \
	src/counting/tap.h \
	src/counting/timer.c \
	src/counting/timer.h \
	src/counting/warn.c \
	src/counting/warn.h \
	src/events/catalog.c \
	src/events/catalog.h \
	src/events/describe.c \
	src/events/describe.h \
	src/events/encode.c \
	src/events/encode.h \
	src/events/name.c \
	src/events/name.h \
	src/events/qualifier.c \
	src/events/qualifier.h \
	src/events/request.c \
	src/events/request.h \
	src/events/resolve.c \
	src/events/resolve.h \
	src/events/table_df.c \
	src/events/table_l3.c \
	src/events/table_portable.c \
	src/events/table_umc.c \
	src/events/tables.h \
	src/machine/absence.c \
	src/machine/absence.h \
	src/machine/bitmap.c \
	src/machine/bitmap.h \
	src/machine/capture.c \
	src/machine/capture.h \
	src/machine/duration.h \
	src/machine/error.c \
	src/machine/error.h \
	src/machine/format.c \
	src/machine/format.h \
	src/machine/machine.c \
	src/machine/machine.h \
	src/machine/processor.c \
	src/machine/processor.h \
	src/machine/sysfs.c \
	src/machine/sysfs.h \
	src/machine/text.c \
	src/machine/text.h \
	src/machine/topology.c \
	src/machine/topology.h \
	src/machine/units.c \
	src/machine/units.h

# The adapter and the two vectors. PAPI's makefile compiles these into libpapi.
zen_papi_sources = \
	components/amd_df/amd_df.c \
	components/amd_l3/amd_l3.c \
	src/papi/adapter.h \
	src/papi/component.c \
	src/papi/eventset.c \
	src/papi/names.c \
	src/papi/overflow.c

noinst_LIBRARIES += libzen.a
libzen_a_SOURCES = $(zen_core_sources)

EXTRA_DIST += $(zen_papi_sources)
