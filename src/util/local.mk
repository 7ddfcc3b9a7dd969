# SPDX-License-Identifier: BSD-3-Clause

tool_sources += \
	src/util/built_papi.c \
	src/util/built_papi.h \
	src/util/nearest.c \
	src/util/nearest.h \
	src/util/node.c \
	src/util/node.h \
	src/util/terminal.c \
	src/util/terminal.h \
	src/util/util.c \
	src/util/util.h

# What built_papi.c knows of the PAPI that is built beside the tool.
own_cppflags = -DOWN_PAPI_VERSION='"$(PAPI_VERSION)"' \
	-DOWN_PAPI_BUNDLES_LIBPFM=$(PAPI_BUNDLES_LIBPFM)
if ZEN_PRESETS
own_cppflags += -DOWN_PAPI_HAS_ZEN_PRESETS=1
else
own_cppflags += -DOWN_PAPI_HAS_ZEN_PRESETS=0
endif
LINT_CPPFLAGS += $(own_cppflags)

# Configuring again can change those.
built_papi_object = src/util/papi_amd_uncore-built_papi.$(OBJEXT)
$(built_papi_object): $(top_builddir)/config.status
