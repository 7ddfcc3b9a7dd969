# SPDX-License-Identifier: BSD-3-Clause
# How tests run. Programs are cmocka's and *.test files are scripts; both speak TAP.

tap_driver = env AM_TAP_AWK='$(AWK)' $(top_srcdir)/tests/lib/timed $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
TEST_EXTENSIONS = .test
TEST_LOG_DRIVER = $(tap_driver)
LOG_DRIVER = $(tap_driver)
LOG_COMPILER = $(top_srcdir)/tests/lib/run-cmocka

# Tests that run make start afresh, outside this make's job server and variables.
AM_TESTS_ENVIRONMENT = \
	unset MAKEFLAGS MFLAGS MAKELEVEL TESTS TEST_LOGS; \
	export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' \
		PAPI_PREFIX='$(stage)' PAPI_TREE='$(PAPI_TREE)' PAPI_VERSION='$(PAPI_VERSION)' \
		PAPI_SOURCE='$(PAPI_SOURCE)' CC='$(CC)' CMOCKA_MESSAGE_OUTPUT=TAP;

# An installation for the tests to run, in the default layout whatever configure was told.
stage = $(abs_top_builddir)/stage
check_DATA += staged-installation
.PHONY: staged-installation check-papi check-release
staged-installation: all-am
	@rm -rf '$(stage)'
	@$(MAKE) $(AM_MAKEFLAGS) -s install DESTDIR= prefix='$(stage)' exec_prefix='$(stage)' \
		sbindir='$(stage)/sbin' systemdunitdir='$(stage)/lib/systemd/system' \
		modulesloaddir='$(stage)/lib/modules-load.d' \
		bindir='$(stage)/bin' libdir='$(stage)/lib' includedir='$(stage)/include' \
		datarootdir='$(stage)/share' datadir='$(stage)/share' mandir='$(stage)/share/man' \
		docdir='$(stage)/share/doc/$(PACKAGE)' modulefiledir='$(stage)/share/modulefiles' >/dev/null

check-papi:
	@PARTS="counts debian-programs" GUESTS=6.1-rome $(MAKE) $(AM_MAKEFLAGS) check \
		TESTS='tests/guest/guests.test $(papi_level_tests)'

check-release:
	@$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(release_tests)'

EXTRA_DIST += $(release_tests) tests/lib/run-cmocka tests/lib/tap.sh tests/lib/timed
