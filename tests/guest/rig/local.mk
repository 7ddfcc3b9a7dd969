# SPDX-License-Identifier: BSD-3-Clause
TESTS += tests/guest/rig/rig.test

EXTRA_DIST += $(addprefix tests/guest/rig/,README.md boot fetch-kernel init make-initrd model \
	relay.sh rig.test)
