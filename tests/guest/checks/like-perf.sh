# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# Rome's events are listed, and count exactly what is injected, as perf does.

is "papi_native_avail lists the eight channels and L3_MISSES" \
	"$("$PAPI_PREFIX/bin/papi_native_avail" |
		grep -oE 'amd_df:::dram_channel_data_controller_[0-9]+|amd_l3:::L3_MISSES' | paste -sd ' ')" \
	"$(echo amd_l3:::L3_MISSES amd_df:::dram_channel_data_controller_{0..7})"

events="l3 0 104 1 l3 2 104 20 l3 4 104 300 l3 6 104 4000 l3 1 ff04 50000 l3 7 ff04 600000"
events+=" df 0 3807 7000000 df 4 3807 80000000 df 4 3847 9"
expected="4321 650000 87000000 87000000"
prints "four names count exactly what is injected on both sockets" "$expected" \
	"add amd_l3:::l3_misses" "add amd_l3:::l3_accesses" \
	"add amd_df:::dram_channel_data_controller_0" "add amd_df:::RAW:event=0x7:umask=0x38" \
	start "inject $events" stop
is "perf stat -a counts the same" "$(perf stat -a -x, \
	-e l3_misses,l3_accesses,dram_channel_data_controller_0,amd_df/event=0x7,umask=0x38/ \
	sh -c "echo $events >$model/inject" 2>&1 | cut -d, -f1 | paste -sd ' ')" "$expected"

prints ":socket, :ccx and :cpu choose their domains" "4300 20 4000 448000000 5120000000" \
	"add amd_l3:::L3_MISSES:socket=1" "add amd_l3:::L3_MISSES:ccx=1" "add amd_l3:::L3_MISSES:cpu=7" \
	"add amd_df:::DRAM_BYTES:channel=0:socket=0" "add amd_df:::DRAM_BYTES:channel=0:cpu=5" \
	start "inject $events" stop

prints "read, reset and a second start each keep their own counts" "1|21|300|4000" \
	"add amd_l3:::L3_MISSES" start "inject l3 0 104 1" read "inject l3 2 104 20" read reset \
	"inject l3 4 104 300" stop "inject l3 0 104 99" start "inject l3 6 104 4000" stop
