# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# CPUs go offline in mid-count. The counters' CPUs move for good, so run this last.

# CPU 4 reads both the second socket's fabric and the L3 that it shares with CPU 5. The kernel stops
# the counters while it moves them, and a slow move is rightly reported, and filled in at the rate
# around it. The two reads make that rate 0.
events="inject l3 0 104 1 l3 5 104 10 l3 5 ff04 200 df 5 3807 3000"
probe "add amd_l3:::L3_MISSES" "add amd_l3:::L3_ACCESSES" \
	"add amd_df:::dram_channel_data_controller_0" start "$events" read "offline 4" read "$events" stop \
	start "$events" stop "online 4" start "$events" stop >values 2>warnings
is "counts survive their CPU going offline, and so do restarts" "$(paste -sd '|' values)" \
	"11 200 3000|11 200 3000|22 400 6000|11 200 3000|11 200 3000"

# With CPUs 6 and 7 goes a whole L3, whose counter then stops without an error.
probe "add amd_l3:::L3_MISSES:ccx=3"{,:time=enabled,:time=running} start "offline 6" "offline 7" \
	"sleep 300" stop "online 6" "online 7" start "inject l3 7 104 5" stop >values 2>warnings
{
	read -r _ enabled running
	read -r restarted _
} <values
is "an L3 that goes offline gets one line on standard error" "$(cut -d, -f1 warnings)" \
	"papi-amd-uncore: a counter is frozen or unreadable"
check "and :time=running leaves out the time lost" test $((enabled - running)) -ge 250000000
is "and a restart counts again once it is back" "$restarted" 5

refuses "a start fails, naming the cause, while the L3 is offline" "domain has gone offline" \
	probe "add amd_l3:::L3_MISSES" start stop clear "add amd_l3:::L3_MISSES" "offline 6" "offline 7" start
