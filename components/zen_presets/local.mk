# SPDX-License-Identifier: BSD-3-Clause
preset_sources += %D%/block %D%/read-table.awk src/events/own_table.c
EXTRA_DIST += %D%/README.md
