# SPDX-License-Identifier: BSD-3-Clause

TESTS += %D%/add-to-papi.test %D%/configure.test %D%/harness.test %D%/install.test \
	%D%/layers.test
papi_level_tests += %D%/install.test
release_tests += %D%/debian-papi.test %D%/distcheck.test %D%/readme.test %D%/site-papi.test

EXTRA_DIST += %D%/add-to-papi.test %D%/common.sh %D%/components.c %D%/configure.test \
	%D%/harness.test %D%/install.test %D%/layers.test %D%/start.f90 %D%/verdicts.c
