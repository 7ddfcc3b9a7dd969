# SPDX-License-Identifier: BSD-3-Clause

# The server, which papi_amd_uncore run has too. It is no part of libpapi.
zen_server_sources = \
	src/daemon/client_table.c \
	src/daemon/client_table.h \
	src/daemon/connection.c \
	src/daemon/connection.h \
	src/daemon/group_cache.c \
	src/daemon/group_cache.h \
	src/daemon/hardware.c \
	src/daemon/hardware.h \
	src/daemon/message.c \
	src/daemon/message.h \
	src/daemon/quota.h \
	src/daemon/server.c \
	src/daemon/server.h \
	src/daemon/watchdog.c \
	src/daemon/watchdog.h

sbin_PROGRAMS += papi_amd_uncored
papi_amd_uncored_SOURCES = \
	src/daemon/main.c \
	src/daemon/privilege.c \
	src/daemon/privilege.h \
	$(zen_server_sources)
papi_amd_uncored_LDADD = libzen.a
