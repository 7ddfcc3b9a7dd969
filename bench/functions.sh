# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# What the benchmarks of run --functions share. They work in a directory of their own.
set -euo pipefail
export LC_ALL=C PAPI_AMD_UNCORE_SERVICE=none
export PAPI_AMD_UNCORE_ROOT=${top_srcdir:?run this through make bench}/tests/run/stand-in.txt

tool=${top_builddir:?}/papi_amd_uncore
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# needs TITLE PROGRAM...
needs() {
	local program
	for program in "${@:2}"; do
		command -v "$program" >/dev/null && continue
		echo "$1: SKIPPED, as there is no $program"
		exit 0
	done
}

# calculate EXPRESSION
calculate() { awk "BEGIN { print $1 }"; }

# report MEASURE EXPRESSION UNIT [MOST]
report() {
	awk -v measure="$1" -v figure="$(calculate "$2")" -v unit="$3" -v most="${4:-}" 'BEGIN {
		printf "%-52s %9.3f %-8s", measure, figure, unit
		print most == "" ? "" : " target " most ": " (figure <= most ? "met" : "MISSED")
	}'
}

# seconds COMMAND...: how long it takes. Its output goes to the file "output", and the CPU time of
# the processes that it waits for to "cpu".
seconds() {
	local TIMEFORMAT='%R %U %S' real user system
	{ time "$@" >output 2>errors; } 2>cpu || { cat errors >&2 && return 1; }
	read -r real user system <cpu
	calculate "$user + $system" >cpu
	echo "$real"
}

counted() {
	rm -rf out
	"$tool" run -g mem --functions -o out -- "$@"
}

# compare NAME UNITS COMMAND...: the command takes a last argument, its amount of work. That is
# scaled from a trial of UNITS to last 10 s; under uftrace, which records every call, far less.
# The output of the run under --functions is left in "counted".
compare() {
	local none trial units alone cpu
	none=$(seconds "${@:3}" 0)
	trial=$(seconds "${@:3}" "$2")
	units=$(calculate "int($2 * (10 - $none) / ($trial - $none))")
	alone=$(seconds "${@:3}" "$units") cpu=$(<cpu)
	report "$1, under --functions over alone" "$(seconds counted "${@:3}" "$units") / $alone" x 1.03
	report "  in the CPU time of the program" "$(<cpu) / $cpu" x
	mv output counted
	echo "  $alone s alone; $("$tool" report out --json | jq '.regions | length') rows"
	if perf record -o perf.data true &>/dev/null; then
		report "  perf record" "$(seconds perf record -o perf.data "${@:3}" "$units") / $alone" x
	fi
}

# beside_uftrace UNITS OPTION COMMAND...: what each unit of work costs more, so start-up is left out.
beside_uftrace() {
	local uftrace=(uftrace record --no-libcall --no-event --force "$2") slow fast
	command -v uftrace >/dev/null || return 0
	fast="$(seconds "${@:3}" "$1") - $(seconds "${@:3}" 0)"
	slow="$(seconds "${uftrace[@]}" "${@:3}" "$1") - $(seconds "${uftrace[@]}" "${@:3}" 0)"
	report "  uftrace $2, on a short run less its start" "($slow) / ($fast)" x
}
