# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # run-checks and helpers.sh set the variables
# Another process pins one of a fabric's four counters, so that no group of four fits.

dram=("add amd_df:::DRAM_BYTES:time=enabled" "add amd_df:::DRAM_BYTES:time=running")

paused_probe "pin amd_df 0" "pin amd_df 4" pause
probe "${dram[@]}" start "sleep 1500" read "sleep 100" stop >values 2>warnings
read -r enabled running < <(tail -n 1 values)
check "under a pinned rival, :time=enabled goes on" test "$enabled" -ge 1600000000
is "and :time=running stays at 0" "$running" 0
is "and one line on standard error says so" "$(cut -d: -f1,2 warnings)" \
	"papi-amd-uncore: a counter is starved"

prints "three events still fit beside the rival, and are exact" "1 20 300" \
	"add amd_df:::dram_channel_data_controller_"{0,1,2} start \
	"inject df 0 3807 1 df 4 3847 20 df 0 3887 300" stop
resume_probe "$paused"
