# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # run-checks and common.sh set the variables
# CPUs go offline under a user who counts through the service. They move for good: run this last.

# set_online 0|1 CPU...
set_online() {
	local cpu
	for cpu in "${@:2}"; do
		echo "$1" >"/sys/devices/system/cpu/cpu$cpu/online"
	done
}

start_service papi_amd_uncored --everyone

# CPU 4 reads the L3 that it shares with CPU 5. The reads keep an estimate of the gap at 0.
launch user "$alice" probe "$misses" start "inject l3 5 104 10" read "sleep 20" read pause read \
	"inject l3 5 104 10" stop start "inject l3 5 104 3" stop clear \
	"add amd_l3:::L3_ACCESSES" start "inject l3 5 ff04 4" stop
until_paused user
set_online 0 4
finish user
is "counts survive their CPU going offline, and new groups open" \
	"$(tr '|' '\n' <<<"$output" | grep -v ^papi-amd-uncore: | paste -sd '|')" "10|20|3|4"
set_online 1 4

# With CPUs 6 and 7 goes a whole L3, whose counter then stops without an error.
launch holder "$alice" probe "$misses:ccx=3" start pause stop start "inject l3 7 104 5" stop
launch idle "$alice" probe "add amd_l3:::L3_ACCESSES:ccx=3" start stop pause start \
	"sleep 50" stop start "inject l3 7 ff04 8" stop
launch early "$bob" probe "$misses" pause start
until_paused holder
until_paused idle
until_paused early
set_online 0 6 7
finish early
contains "a start fails, naming the cause, while an L3 is offline" "$output" "domain has gone offline"
set_online 1 6 7
run as "$alice" probe "$misses:ccx=3" start "inject l3 7 104 2" stop
is "once it is back, a new rank is not given the group that froze" "$output" 2
run as "$alice" probe "add amd_l3:::L3_ACCESSES:ccx=3" start "inject l3 7 ff04 6" stop
is "nor one that was stopped at the time" "$output" 6
finish idle
is "whose holder counts again after a restart" "${output##*|}" 8
finish holder
contains "the rank that held that group is warned" "$output" frozen
is "and counts again after a restart" "${output##*|}" 5
stop_service
