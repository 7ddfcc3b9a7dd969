# SPDX-License-Identifier: BSD-3-Clause
# Installed as source. The guest tests build them against the staged installation.

examplesdir = $(docdir)/examples
dist_examples_DATA = %D%/check.h %D%/fortran.f90 %D%/high_level.c %D%/low_level.c %D%/mpi_sum.c \
	%D%/heat.c %D%/libpfm4.c %D%/regions.f90 %D%/stream.c

# The tutorial's runs; tests/tutorial/record makes them.
EXTRA_DIST += %D%/runs
install-data-local: install-runs
install-runs:
	(cd $(srcdir)/%D% && find runs -type f) | while read -r file; do \
		$(MKDIR_P) "$(DESTDIR)$(examplesdir)/$${file%/*}" && \
		$(INSTALL_DATA) "$(srcdir)/%D%/$$file" "$(DESTDIR)$(examplesdir)/$$file" || exit; \
	done

uninstall-local: uninstall-runs
uninstall-runs:
	rm -rf '$(DESTDIR)$(examplesdir)/runs'

.PHONY: install-runs uninstall-runs

# An option for Caliper; docs/clients.md has its use.
dist_pkgdata_DATA = %D%/caliper.json

LINT_CPPFLAGS += $$($(PKG_CONFIG) --cflags mpi-c | sed 's/-I/-isystem/g')
