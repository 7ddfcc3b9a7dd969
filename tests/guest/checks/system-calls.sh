# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# A PAPI_read makes one read for each L3, where perf_event_uncore makes one for each event in each
# L3. Left out are clock_gettime, as the guest has no clock in the vDSO, and the two calls that block
# and unblock signals unless the read comes soon after another.

# trace_read STEP...: sets $calls to the system calls of one PAPI_read, and $output to its values.
trace_read() {
	run strace -o trace -e 'trace=!clock_gettime,rt_sigprocmask' probe "$@" start read \
		"inject l3 0 ff04 1 l3 2 ff04 2 l3 4 ff04 3 l3 6 ff04 4" mark read mark
	output=${output##*$'\n'}
	calls=$(awk -F '(' '$1 == "getppid" { inside = !inside; next } inside { count[$1]++ }
		END { for (call in count) print count[call], call }' trace)
}

if command -v strace >/dev/null; then
	trace_read "add amd_l3:::L3_ACCESSES" "add amd_l3:::xi_sys_fill_latency" \
		"add amd_l3:::xi_ccx_sdp_req1"
	is "amd_l3 reads three events in four L3s with four reads" "$calls: $output" \
		"4 read: 10 0 0"

	steps=()
	for event in UNC_L3_REQUESTS UNC_L3_MISS_LATENCY UNC_L3_MISSES; do
		steps+=("add amd64_fam19h_zen3_l3::$event:cpu="{0,2,4,6})
	done
	trace_read "${steps[@]}"
	is "perf_event_uncore takes twelve for the same counts" "$calls: $output" \
		"12 read: 1 2 3 4 0 0 0 0 0 0 0 0"
else
	skip "system calls for each PAPI_read" "strace is not installed"
fi
