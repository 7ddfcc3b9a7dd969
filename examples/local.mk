# SPDX-License-Identifier: BSD-3-Clause
# Installed as source. The guest tests build them against the staged installation.

examplesdir = $(docdir)/examples
dist_examples_DATA = %D%/check.h %D%/fortran.f90 %D%/high_level.c %D%/low_level.c %D%/mpi_sum.c \
	%D%/libpfm4.c %D%/stream.c

# An option for Caliper; docs/clients.md has its use.
dist_pkgdata_DATA = %D%/caliper.json

LINT_CPPFLAGS += $$($(PKG_CONFIG) --cflags mpi-c | sed 's/-I/-isystem/g')
