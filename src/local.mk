# SPDX-License-Identifier: BSD-3-Clause

# machine, events and counting, with their headers: the part that knows nothing of PAPI.
zen_core_sources =

# The adapter and the two vectors. PAPI's makefile compiles these into libpapi.
zen_papi_sources =

noinst_LIBRARIES += libzen.a
libzen_a_SOURCES = $(zen_core_sources)

EXTRA_DIST += $(zen_papi_sources)
