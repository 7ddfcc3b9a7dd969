# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# PAPI_overflow calls the handler once for each threshold crossed, on both components at once.

prints "both components sample exactly their counts over their thresholds" "300 12|400 13|400500 6500" \
	"add amd_l3:::L3_MISSES" "sample 1000" "add amd_df:::dram_channel_data_controller_0" "sample 500" \
	start "inject l3 0 104 300500 df 4 3807 6499" "spin 100" samples \
	"inject l3 6 104 100000 df 0 3807 1" "spin 100" samples stop

once=("add amd_l3:::L3_MISSES:once" "sample 1000" start)
prints "a busy thread samples a :once event in silence" "50|50000" \
	"${once[@]}" "inject l3 0 104 50000" "spin 100" samples stop

# Signals held back stand for a thread that sleeps: a real one could get a tick as it wakes.
run probe "${once[@]}" deaf "inject l3 0 104 50000" stop
contains "one that gets no tick before it stops says that the profile is too low" "$output" \
	"over a tenth of its samples not taken"
