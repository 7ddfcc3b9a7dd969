# SPDX-License-Identifier: BSD-3-Clause
EXTRA_DIST += components/amd_df/README.md components/amd_l3/README.md \
	components/amd_df/Rules.amd_df components/amd_l3/Rules.amd_l3 \
	components/amd_uncore/Rules.amd_uncore
