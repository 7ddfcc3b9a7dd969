# SPDX-License-Identifier: BSD-3-Clause

packaging_tests = %D%/module.test %D%/release.test
TESTS += $(packaging_tests)
release_tests += %D%/rpm.test
EXTRA_DIST += $(packaging_tests) %D%/fetch-lmod

TESTS += %D%/docs.test
EXTRA_DIST += %D%/docs.test
