# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# Each of perf's names for this generation puts its reference encoding in every register it uses.

# The driver adds the enable bit, and to an L3 event with no filter, "all threads, all slices".
declare -A enable=([amd_df]=0x400000 [amd_l3]=0x400000 [amd_umc]=0x80000000)
declare -A units=([amd_df]=2 [amd_l3]=4 [amd_umc]=24)
unfiltered=0x0300c00000000000
[ "$generation" != zen2 ] || unfiltered=0xff0f000000000000

steps=() names=() expected=()
while read -r _ pmu name config; do
	[[ $pmu != amd_umc || -e /sys/bus/event_source/devices/amd_umc_0 ]] || continue
	control=$((config | enable[$pmu]))
	[[ $pmu != amd_l3 ]] || ((config >> 40)) || control=$((control | unfiltered))
	printf -v control ' 0x%016x' $control
	printf -v line "%${units[$pmu]}s" ''
	steps+=("add ${pmu/umc/df}:::$name" start registers stop clear)
	names+=("$name")
	expected+=("registers${line// /$control}")
done < <(grep "^$generation" "$reference")

mapfile -t got < <(probe "${steps[@]}" 2>&1 | grep -vx '[0-9]*')
wrong=()
for i in "${!names[@]}"; do
	[ "${got[i]:-}" = "${expected[i]}" ] ||
		wrong+=("${names[i]}: got ${got[i]:-nothing}, expected ${expected[i]}")
done
if [ ${#names[@]} -gt 0 ] && [ ${#wrong[@]} -eq 0 ]; then
	pass "all ${#names[@]} of perf's names program their reference encodings"
else
	fail "all ${#names[@]} of perf's names program their reference encodings" "${wrong[@]:0:10}"
fi
