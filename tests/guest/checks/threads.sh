# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# Twelve threads, each with its own event sets. Thread N runs on CPU N modulo 8.

events="inject l3 0 104 1000 l3 2 104 200 l3 4 104 30 l3 6 104 4 df 0 3807 5 df 4 3807 600"

run probe "add amd_l3:::L3_MISSES" "add amd_df:::dram_channel_data_controller_0" "spawn 12" \
	"$events" registers join
is "12 threads without :once each see the whole count" \
	"$(grep -v ^registers <<<"$output" | uniq -c | xargs)" "12 1234 605"
is "and together take one counter in each of the six domains" \
	"$(awk '/^registers/ { print NF - 1 }' <<<"$output")" 6

run probe "add amd_l3:::L3_MISSES:once" "add amd_df:::dram_channel_data_controller_0:once" \
	"spawn 12" "$events" join
is "12 threads with :once sum to exactly the injected count" \
	"$(awk '{ misses += $1; beats += $2 } END { print NR, misses, beats }' <<<"$output")" "12 1234 605"

run probe "add amd_l3:::L3_MISSES:once:socket=local" \
	"add amd_df:::dram_channel_data_controller_0:socket=local:once" "spawn 12" "$events" join
is "with :socket=local too, each socket's threads sum to its L3s' count; in NPS0 the fabrics are everyone's" \
	"$(awk '{ misses[int((NR - 1) % 8 / 4)] += $1; beats += $2 }
		END { print NR, misses[0], misses[1], beats }' <<<"$output")" "12 1200 34 605"
