# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# The same names give the right figures on every processor and kernel.

# Zen 1 has its own event for a miss. The other encoding is there to be left out.
if [ "$generation" = zen1 ]; then
	misses="l3 0 106 1000 l3 15 106 234 l3 0 104 50000"
else
	misses="l3 0 104 1000 l3 3 104 200 l3 4 104 30 l3 7 104 4 l3 0 106 50000"
fi

# measure STEP...: sets $bytes, $counted_misses and $share, the percentage of time measured.
measure() {
	local enabled running
	run probe "add amd_df:::DRAM_BYTES" "add amd_l3:::L3_MISSES" \
		"add amd_df:::DRAM_BYTES:time=enabled" "add amd_df:::DRAM_BYTES:time=running" \
		start "inject $misses" "$@" stop
	read -r bytes counted_misses enabled running <<<"$output"
	[[ $output =~ ^[0-9\ ]+$ ]] || fail "the probe counts without a warning" "$output"
	share=$((enabled ? 100 * running / enabled : 0))
}

# measure_flow: sets $expected too, to the bytes that flowed through the fabric in a second.
measure_flow() {
	local idle_flows before
	dram_flows 0
	idle_flows=$flows
	dram_flows 100000000
	fabric_total
	before=$total
	measure "flow $flows" "sleep 1000" "flow $idle_flows"
	fabric_total
	expected=$((64 * (total - before)))
	diag "DRAM_BYTES $bytes, modelled $expected, measured $share% of the time"
}

# check_estimate GROUPS SHARE
check_estimate() {
	measure_flow
	within "DRAM_BYTES is within 2% of a second's steady flow, in $1" "$bytes" "$expected" 2
	within ":time=running shows the share that was measured, in $1" "$share" "$2" 10
}

if [ -e /sys/bus/event_source/devices/amd_umc_0 ]; then
	commands='' expected=0
	for controller in {0..23}; do
		commands+=" umc$((controller % 12)) $((controller < 12 ? 0 : 4)) a $((1 << controller))"
		expected=$((expected + (64 << controller)))
	done
	measure "inject $commands"
	is "DRAM_BYTES is exactly 64 times the commands of all 24 controllers" "$bytes" $expected
	is "the controllers count all the time" "$share" 100
elif [ "$generation" = zen1 ]; then
	measure_flow
	is "DRAM_BYTES is exactly what flowed through both dies" "$bytes" $expected
elif [[ $generation == zen[23] ]]; then
	check_estimate "groups of 4" 50
else
	check_estimate "groups of up to 16" 50
	# A root of our own lacks the CPUID leaf that gives the number of counters.
	mkdir -p root && ln -s /sys /proc root
	PAPI_AMD_UNCORE_ROOT=$PWD/root check_estimate "groups of 4" 66
fi
is "L3_MISSES is exactly the misses of every L3" "$counted_misses" 1234
