# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# An L3 filter reaches the register, and the fields that it leaves out mean "all". The layouts are
# the driver's format/ files; the driver ignores a filter with no threadmask from Zen 3 on.

if [ "$generation" = zen2 ]; then
	# threadmask 56-63, slicemask 48-51
	cases=(
		L3_MISSES:threadmask=1 0x010f000000400104
		L3_MISSES:slicemask=2 0xff02000000400104
		RAW:event=4:umask=0xff:threadmask=0xc:slicemask=1 0x0c0100000040ff04
	)
else
	# threadmask 56-57, sliceid 48-50, enallcores 47, enallslices 46, coreid 42-44
	cases=(
		L3_MISSES:threadmask=1 0x0100c00000400104
		L3_MISSES:coreid=2 0x0300480000400104
		L3_MISSES:coreid=0 0x0300400000400104
		L3_MISSES:sliceid=5 0x0305800000400104
		RAW:event=4:umask=0xff:coreid=7:sliceid=1:threadmask=2 0x02011c000040ff04
	)
fi
# The sampled latency events stay at zero unless sliceid is 3.
[[ $generation != zen[45] ]] || cases+=(
	L3_MISS_LATENCY_NS 0x0303c00000403fac
	L3_MISS_LATENCY_REQUESTS 0x0303c00000403fad
	L3_MISS_LATENCY_NS:coreid=1 0x0303440000403fac
	RAW:event=0xad:umask=1 0x0303c000004001ad
)

steps=()
for ((i = 0; i < ${#cases[@]}; i += 2)); do
	steps+=("add amd_l3:::${cases[i]}:ccx=1" start registers stop clear)
done
mapfile -t got < <(probe "${steps[@]}" 2>&1)
for ((i = 0; i < ${#cases[@]}; i += 2)); do
	is "${cases[i]} programs ${cases[i + 1]}" "${got[i]:-${got[*]}}" "registers ${cases[i + 1]}"
done
