# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# TAP for *.test scripts. Source it, make checks, and end with done_testing: a script that stops
# early prints no plan, which the driver counts as an error.
#
# It sets top_srcdir if `make check` has not, and $scratch, a directory that is removed at exit.

top_srcdir=${top_srcdir:-$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)}
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
tap_count=0

# diag TEXT...: a comment, which may have several lines.
diag() {
	printf '%s\n' "$@" | sed 's/^/# /'
}

# pass NAME
pass() {
	echo "ok $((++tap_count)) - $1"
}

# fail NAME [WHY]...
fail() {
	echo "not ok $((++tap_count)) - $1"
	[ $# -eq 1 ] || diag "${@:2}"
}

# skip NAME REASON
skip() {
	pass "$1 # SKIP $2"
}

# skip_all REASON: ends a script that has made no check yet.
skip_all() {
	echo "1..0 # SKIP $1"
	exit 0
}

# bail_out REASON: ends the script as a failure, when the rest cannot run.
bail_out() {
	echo "Bail out! $1"
	exit 1
}

# run COMMAND...: sets $status, and $output to what COMMAND wrote on both streams.
run() {
	status=0
	output=$("$@" 2>&1) || status=$?
}

# check NAME COMMAND...: COMMAND succeeds. It runs in a subshell.
check() {
	run "${@:2}"
	if [ "$status" -eq 0 ]; then
		pass "$1"
	else
		fail "$1" "${*:2}" "exit status $status" "$output"
	fi
}

# refuses NAME TEXT COMMAND...: COMMAND fails, and its output contains TEXT.
refuses() {
	run "${@:3}"
	if [ "$status" -eq 0 ]; then
		fail "$1" "${*:3}" "succeeded, with:" "$output"
	else
		contains "$1" "$output" "$2"
	fi
}

# is NAME GOT EXPECTED: the two strings are equal.
is() {
	if [ "$2" = "$3" ]; then
		pass "$1"
	else
		fail "$1" "got:      $2" "expected: $3"
	fi
}

# contains NAME GOT TEXT: GOT contains TEXT, taken literally.
contains() {
	if [[ $2 == *"$3"* ]]; then
		pass "$1"
	else
		fail "$1" "got:      $2" "expected to contain: $3"
	fi
}

# within NAME GOT EXPECTED PERCENT: GOT is a number, at most PERCENT away from EXPECTED.
within() {
	if awk -v got="$2" -v want="$3" -v percent="$4" 'BEGIN {
		exit !(got ~ /^-?[0-9]/ && want ~ /^-?[0-9]/ && (got - want) ^ 2 <= (want * percent / 100) ^ 2)
	}'; then
		pass "$1"
	else
		fail "$1" "got:      $2" "expected: $3, within $4%"
	fi
}

# done_testing: prints the plan.
done_testing() {
	echo "1..$tap_count"
}
