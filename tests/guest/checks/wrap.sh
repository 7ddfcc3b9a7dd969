# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# The driver takes the difference of two 48-bit readings as signed, and so loses 2^48 from a long one.

many=$(((1 << 47) + 12345))
prints "over 2^47 events between two reads are all counted" "$many $many|$((2 * many)) $((many + 1))" \
	"add amd_df:::dram_channel_data_controller_0" "add amd_l3:::L3_MISSES" start \
	"inject df 0 3807 $many l3 2 104 $many" read "inject df 0 3807 $many l3 2 104 1" stop
