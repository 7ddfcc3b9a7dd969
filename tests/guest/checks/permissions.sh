# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# What an ordinary user gets at each perf_event_paranoid, and that the remedies we name work.

paranoid=/proc/sys/kernel/perf_event_paranoid
# counts_as_nobody NAME [SETPRIV_OPTION]...
counts_as_nobody() {
	run as_nobody "${@:2}" probe "add amd_l3:::L3_MISSES" "add amd_df:::DRAM_BYTES:channel=0" start \
		"inject l3 2 104 7 df 4 3807 10" stop
	is "$1" "$output" "7 640"
}
chmod o+w "$model/inject"

for level in "3 root or CAP_SYS_ADMIN" "2 root, CAP_PERFMON or CAP_SYS_ADMIN"; do
	echo "${level%% *}" >$paranoid
	disabled_reasons as_nobody
	reason="perf_event_paranoid is ${level%% *}; ask the administrator to start the service"
	reason+=" papi_amd_uncored and add you to the group perf_users (without it, only ${level#* } can count)"
	is "at paranoid ${level%% *}, both components give the level and what works" \
		"$l3_reason|$df_reason" "$reason|$reason"
done
counts_as_nobody "CAP_PERFMON counts at paranoid 2" --inh-caps=+perfmon --ambient-caps=+perfmon

echo 0 >$paranoid
counts_as_nobody "an ordinary user counts at paranoid 0"
