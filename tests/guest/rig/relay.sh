# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # tap.sh sets top_srcdir, scratch and tap_count
# Guests for *.test scripts. Source it after tests/lib/tap.sh.

# guest_unavailable NAME REASON: a failure with CI=true, and otherwise a skip.
guest_unavailable() {
	if [ "${CI:-}" = true ]; then
		fail "$1" "$2"
	else
		skip "$1" "$(tail -n 2 <<<"$2" | paste -sd ' ')"
	fi
}

# guest_tap LABEL BOOT_ARGUMENT...
# Boots a guest whose command prints TAP, and makes its results ours, each name after "LABEL: ".
# A command that fails, or whose plan does not match its results, is one more failure.
guest_tap() {
	local label=$1 line status=0 plan=none first=$tap_count
	local result='^((not )?ok)( [0-9]+)?( -)?( (.*))?$'
	"$top_srcdir/tests/guest/rig/boot" "${@:2}" >"$scratch/guest.out" 2>"$scratch/guest.err" ||
		status=$?
	if [ $status -eq 125 ] && [ ! -s "$scratch/guest.out" ]; then
		guest_unavailable "$label: the guest starts" "$(cat "$scratch/guest.err")"
		return
	fi

	while IFS= read -r line; do
		if [[ $line =~ $result ]]; then
			echo "${BASH_REMATCH[1]} $((++tap_count)) - $label: ${BASH_REMATCH[6]}"
		elif [[ $line =~ ^1\.\.([0-9]+)$ ]]; then
			plan=${BASH_REMATCH[1]}
		else
			diag "${line#\# }"
		fi
	done <"$scratch/guest.out"
	[ ! -s "$scratch/guest.err" ] || diag "$(cat "$scratch/guest.err")"

	local results=$((tap_count - first))
	if [ $status -ne 0 ] || [ "$plan" != $results ] || [ $results -eq 0 ]; then
		fail "$label: the guest's checks run to their end" \
			"exit status $status, plan $plan, $results results"
	fi
}
