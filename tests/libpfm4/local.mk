# SPDX-License-Identifier: BSD-3-Clause

libpfm4_tests = %D%/encodings.test
TESTS += $(libpfm4_tests)
release_tests += %D%/add-to-libpfm4.test
papi_level_tests += %D%/encodings.test

EXTRA_DIST += $(libpfm4_tests) %D%/both.c %D%/common.sh %D%/dump.c %D%/happen.c
