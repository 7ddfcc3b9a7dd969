# SPDX-License-Identifier: BSD-3-Clause
# The Power10 presets: as text, and on an emulated Power10. probe.c is built there, for ppc64le.

TESTS += %D%/block.test %D%/merge.test %D%/detect-power11.test
release_tests += %D%/cross-build.test
if POWER10_PRESETS
TESTS += %D%/debian-papi.test
endif

.PHONY: check-power11
check-power11:
	@$(MAKE) $(AM_MAKEFLAGS) check TESTS=%D%/power11.test

EXTRA_DIST += %D%/block.test %D%/merge.test %D%/debian-papi.test \
	%D%/detect-power11.test %D%/power11.test %D%/apt.sh %D%/boot %D%/common.sh \
	%D%/cross-build.sh %D%/fetch-power11 %D%/guest.sh %D%/job.sh %D%/libpfm4-events %D%/probe.c \
	%D%/sysroot %D%/terms.awk
