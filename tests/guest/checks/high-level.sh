# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# examples/high_level.c: two PAPI_hl regions get their own totals, from multiplexed channels.

if [ -x "$programs/high_level" ]; then
	dram_flows 0
	idle_flows=$flows
	dram_flows 300000000
	heavy=$flows
	dram_flows 100000000
	light=$flows

	# The model's totals after each region are the truth; the waits give each region a second.
	fabric_total
	before=$total
	run env LD_PRELOAD="$programs/traffic.so" PAPI_EVENTS=amd_df:::DRAM_BYTES,amd_l3:::L3_MISSES \
		MODEL_SCRIPT="\
PAPI_hl_region_begin flow $heavy; sleep 1000
PAPI_hl_region_end inject l3 0 104 3000 l3 6 104 3; flow $idle_flows; totals fill
PAPI_hl_region_begin flow $light; sleep 1000
PAPI_hl_region_end inject l3 2 104 1001; flow $idle_flows; totals sum" "$programs/high_level"
	is "high_level.c runs without a warning" "$status $output" "0 sum 140737479966720"

	for region in fill:3003 sum:1001; do
		name=${region%:*}
		read -r bytes misses < <(awk -F '"' -v region="$name" '$2 == "name" { ours = $4 == region }
			ours && $2 ~ /^amd_/ { value[$2] = $4 }
			END { print value["amd_df:::DRAM_BYTES"], value["amd_l3:::L3_MISSES"] }' papi_hl_output/*.json)
		fabric_total "$name"
		diag "$name: DRAM_BYTES $bytes, modelled $((64 * (total - before)))"
		within "PAPI_hl region $name gets its own DRAM_BYTES" "$bytes" $((64 * (total - before))) 2
		is "PAPI_hl region $name gets its own L3_MISSES" "$misses" "${region#*:}"
		before=$total
	done
fi
