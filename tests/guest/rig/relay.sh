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

# relay_tap LABEL STATUS: makes the TAP on standard input ours, each name after "LABEL: ".
# A STATUS that is not 0, or a plan that does not match the results, is one more failure.
relay_tap() {
	local line plan=none first=$tap_count result='^((not )?ok)( [0-9]+)?( -)?( (.*))?$'
	while IFS= read -r line; do
		if [[ $line =~ $result ]]; then
			echo "${BASH_REMATCH[1]} $((++tap_count)) - $1: ${BASH_REMATCH[6]}"
		elif [[ $line =~ ^1\.\.([0-9]+)$ ]]; then
			plan=${BASH_REMATCH[1]}
		else
			echo "# ${line#\# }"
		fi
	done

	local results=$((tap_count - first))
	if [ "$2" -ne 0 ] || [ "$plan" != $results ] || [ $results -eq 0 ]; then
		fail "$1: the checks run to their end" "exit status $2, plan $plan, $results results"
	fi
}

# guest_tap LABEL BOOT_ARGUMENT...: boots a guest whose command prints TAP, and relays that.
guest_tap() {
	local status=0
	"$top_srcdir/tests/guest/rig/boot" "${@:2}" >"$scratch/guest.out" 2>"$scratch/guest.err" ||
		status=$?
	if [ $status -eq 125 ] && [ ! -s "$scratch/guest.out" ]; then
		guest_unavailable "$1: the guest starts" "$(cat "$scratch/guest.err")"
		return
	fi
	relay_tap "$1" $status <"$scratch/guest.out"
	[ ! -s "$scratch/guest.err" ] || diag "$(cat "$scratch/guest.err")"
}
