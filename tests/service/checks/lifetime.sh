# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # run-checks and common.sh set the variables
# Fork and exec, and a service that restarts or hangs.

# counts NAME EXPECTED USER STEP...: as prints does.
counts() {
	run as "$3" probe "${@:4}"
	is "$1" "${output//$'\n'/|}" "$2"
}

start_service papi_amd_uncored --everyone
run as "$alice" probe "$misses" start "inject l3 0 104 1" fork "inject l3 0 104 2" stop start \
	"inject l3 0 104 4" stop
is "a forked child that shuts PAPI down leaves its parent counting" "$(tail -n 2 <<<"$output")" $'3\n4'

launch idle "$alice" probe "$misses" start stop pause
until_paused idle
check "a set that is stopped holds no counter" await counters_are 0
launch program "$alice" probe "$misses" start "exec pause"
until_paused program
check "nor does a program after exec" await counters_are 0
is "which has inherited nothing" \
	"$(find "/proc/${process[program]}/fd" -lname '*perf_event*' -o -lname 'socket:*' 2>&1)" ""
finish program
finish idle

refuses "a core filter is refused, naming --raw" --raw \
	as "$alice" probe "add amd_l3:::L3_MISSES:threadmask=1" start
counts "but one who may count alone still has it" 5 0 \
	"add amd_l3:::L3_MISSES:threadmask=1" start "inject l3 0 104 5" stop

launch running "$alice" probe "$misses" start pause stop start "inject l3 0 104 7" stop
launch stopped "$alice" probe "$misses" start stop pause start "inject l3 0 104 9" stop
until_paused running
until_paused stopped
inject_misses 1
stop_service
inject_misses 10
start_service papi_amd_uncored --everyone
inject_misses 100
finish running
is "a set counts through a restart of the service, and starts again" "$output" "444|7"
finish stopped
is "so does one that was stopped meanwhile" "$output" 9

launch running "$alice" probe "$misses" start pause stop
until_paused running
kill -s STOP "$service"
launch late "$bob" probe "$misses" start
counts "while the service hangs, one who may count alone does" 6 0 \
	"$misses:ccx=0" start "inject l3 0 104 6" stop
until_paused late
contains "another is told so" "$output" "gave no answer in 5 s"
finish running
is "and a running set stops with its count" "$status $output" "0 6"
kill -s CONT "$service"
counts "afterwards the service goes on" 8 "$alice" "$misses" start "inject l3 0 104 8" stop

# Stopped meanwhile, so that the last close is the service's.
kill -s STOP "$service"
launch sender "$bob" linger /run/papi-amd-uncore/socket
until_paused sender
is "a client sends a descriptor that is slow to close" "$output$(kill -0 "${process[sender]}" 2>&1)" ""
kill -s CONT "$service"
counts "which holds up nobody" 3 "$alice" "$misses" start "inject l3 0 104 3" stop
finish sender
stop_service
