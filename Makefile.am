# SPDX-License-Identifier: BSD-3-Clause
# One makefile for the whole tree: each directory's local.mk adds to these lists.

ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr
AM_CPPFLAGS = -I$(top_srcdir)/src -D_GNU_SOURCE -DZEN_VERSION='"$(VERSION)"'
AM_CFLAGS = -std=gnu11 -pthread $(WARNING_CFLAGS) $(PREFIX_MAP_CFLAGS)

bin_PROGRAMS =
sbin_PROGRAMS =
noinst_LIBRARIES =
noinst_PROGRAMS =
check_LIBRARIES =
check_PROGRAMS =
check_SCRIPTS =
check_DATA =
EXTRA_PROGRAMS =
dist_man_MANS =
man_MANS =
dist_doc_DATA = CHANGELOG.md LICENSE README.md
BUILT_SOURCES =
CLEANFILES =
LINT_CPPFLAGS =
EXTRA_DIST = README .clang-format .clang-tidy .gitignore docs

# The tests of make check. The longest come first, so that the others run beside them.
long_tests =
TESTS = $(long_tests)
# Those among them to run again for each version of PAPI (make check-papi).
papi_level_tests =
# Slow proofs that a release can be built, packaged and installed (make check-release).
release_tests =

# The programs that make bench runs.
benchmarks =

AM_DISTCHECK_CONFIGURE_FLAGS = --with-papi-source='$(PAPI_SOURCE)'

all-local: $(PAPI_BUILT) $(PFM_DROP_IN)
install-exec-local: install-papi
uninstall-local: uninstall-papi
clean-local:
	rm -rf papi stage

include build-aux/papi.mk
include bench/local.mk
include components/local.mk
include components/power10_presets/local.mk
include components/zen_presets/local.mk
include examples/local.mk
include libpfm4/local.mk
include man/local.mk
include packaging/local.mk
include packaging/systemd/local.mk
include scripts/local.mk
include src/local.mk
include tests/build/local.mk
include tests/fake/local.mk
include tests/functions/local.mk
include tests/fuzz/local.mk
include tests/guest/local.mk
include tests/guest/rig/local.mk
include tests/lib/local.mk
include tests/libpfm4/local.mk
include tests/own/local.mk
include tests/packaging/local.mk
include tests/papi/local.mk
include tests/power10/local.mk
include tests/presets/local.mk
include tests/recorder/local.mk
include tests/report/local.mk
include tests/run/local.mk
include tests/service/local.mk
include tests/tool/local.mk
include tests/tutorial/local.mk
include tests/unit/local.mk
