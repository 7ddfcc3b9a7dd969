# SPDX-License-Identifier: BSD-3-Clause

if BUILD_TOOL
TESTS += %D%/tutorial.test
endif

EXTRA_DIST += %D%/modelled.c %D%/record %D%/tutorial.test
