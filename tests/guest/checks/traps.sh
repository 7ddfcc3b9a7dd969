# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# Where perf_event_uncore reads 0: after a child's PAPI_shutdown, and after PAPI_remove_event.

run probe "add amd_l3:::L3_MISSES" "add amd_df:::dram_channel_data_controller_0" start \
	"inject l3 0 104 1 df 0 3807 2" fork "inject l3 6 104 10 df 4 3807 20" stop
is "a forked child's PAPI_shutdown leaves the parent counting" "${output##*$'\n'}" "11 22"

three=("add amd_l3:::L3_MISSES" "add amd_l3:::L3_ACCESSES" "add amd_l3:::xi_sys_fill_latency")
count=(start "inject l3 0 104 1 l3 2 ff04 20 l3 4 90 300" stop)
prints "removing the first, middle or last event leaves the others right" \
	"1 20 300|20 300|1 300|1 20|1 20 300" \
	"${three[@]}" "${count[@]}" "remove amd_l3:::L3_MISSES" "${count[@]}" clear \
	"${three[@]}" "remove amd_l3:::L3_ACCESSES" "${count[@]}" clear \
	"${three[@]}" "remove amd_l3:::xi_sys_fill_latency" "${count[@]}" \
	"add amd_l3:::xi_sys_fill_latency" "${count[@]}"
