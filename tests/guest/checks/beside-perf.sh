# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# Another process pins one of a fabric's four counters, so that no group of four fits; then all.

dram=("add amd_df:::DRAM_BYTES"{,:time=enabled,:time=running})

paused_probe "pin amd_df 0" "pin amd_df 4" pause
dram_flows 0
idle_flows=$flows
dram_flows 100000000
fabric_total
before=$total
run probe "${dram[@]}" start "flow $flows" "sleep 1500" "flow $idle_flows" stop
fabric_total
read -r bytes enabled running <<<"$output"
within "beside a monitor, DRAM_BYTES is counted in groups of three" "$bytes" $((64 * (total - before))) 10
within "each a third of the time" "$running" $((enabled / 3)) 10
is "with no warning" "$(tr -d '0-9 ' <<<"$output")" ""

prints "three events still fit beside the monitor, and are exact" "1 20 300" \
	"add amd_df:::dram_channel_data_controller_"{0,1,2} start \
	"inject df 0 3807 1 df 4 3847 20 df 0 3887 300" stop
resume_probe "$paused"

paused_probe "pin amd_df "{0,0,0,0,4,4,4,4} pause
probe "${dram[@]:1}" start "sleep 1500" read "sleep 100" stop >values 2>warnings
read -r enabled running < <(tail -n 1 values)
check "when it pins them all, :time=enabled goes on" test "$enabled" -ge 1600000000
is "and :time=running stays at 0" "$running" 0
is "and one line on standard error says so" "$(cut -d: -f1,2 warnings)" \
	"papi-amd-uncore: a counter is starved"
resume_probe "$paused"
