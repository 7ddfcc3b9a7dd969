# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # run-checks and common.sh set the variables
# Rome has eight channels a socket and four counters, so one rank measures each half of the time.

dram="add amd_df:::DRAM_BYTES"
start_service papi_amd_uncored --everyone
dram_flows 1000000
echo "$flows" >"$model/flow"

# A rank that fails must still be heard from.
# shellcheck disable=SC2016 # for that shell to expand
crowd='trap "" USR1; for _ in {1..128}; do { probe "$@" 2>>/tmp/said || echo paused; } & done; wait'
launch ranks "$alice" setsid bash -c "$crowd" - "$dram"{,:time=enabled,:time=running} \
	pause start pause stop
# They start together once all are loaded. An emulator that is busy loading takes seconds to
# deliver each of the service's interrupts.
until_paused ranks 128
kill -s USR1 -- "-${process[ranks]}"
until_paused ranks 128
is "128 ranks start" "$output$(sort /tmp/said | uniq -c)" ""
is "on one set of 16 counters" "$(find "/proc/$service/fd" -lname '*perf_event*' | wc -l)" 16
sleep 5
kill -s USR1 -- "-${process[ranks]}"
until_paused ranks
shares=$(tr '|' '\n' <<<"$output" | awk '/^[0-9]/ { print 100 * $3 / $2 }' | sort -n)
is "each gives a value" "$(wc -l <<<"$shares")" 128
is "with no warning" "$(sort /tmp/said | uniq -c)" ""
diag "measured ${shares%%$'\n'*}% to ${shares##*$'\n'}%"
within "the rank that measured least has half of the time" "${shares%%$'\n'*}" 50 10
stop_service
