# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2034 # the tests use these variables
# For the tests of run --functions. They work in $scratch, and need no counters.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/tap.sh"

here=$top_srcdir/tests/functions
PATH=${PAPI_PREFIX:?run this through make check}/bin:$PATH
unset "${!OMPI_@}" "${!PMI@}" "${!SLURM_@}" "${!PAPI_AMD_UNCORE_@}"
export PAPI_AMD_UNCORE_SERVICE=none OMP_WAIT_POLICY=passive
command -v jq >/dev/null || skip_all "jq is missing (scripts/packages/tool.txt)"
cd "$scratch" || exit
ulimit -c 0

# build OUTPUT COMPILER ARGUMENT...
build() {
	local compiler
	read -ra compiler <<<"$2"
	"${compiler[@]}" -O2 -D_GNU_SOURCE -pthread -o "$1" "${@:3}" || bail_out "$1 does not build"
}

# has_compiler NAME COMPILER [FLAG]...: or else the check NAME is skipped.
has_compiler() {
	command -v "$2" >/dev/null && return
	skip "$1" "there is no $2 (scripts/packages/functions.txt)"
	return 1
}

# counted OPTION COMMAND...: sets $output, with the status at its end, $errors and $json.
counted() {
	rm -rf out times
	output=$(papi_amd_uncore run -g none -o out "$1" -- "${@:2}" 2>errors; echo "status $?")
	errors=$(<errors)
	json=$(papi_amd_uncore report out --json)
}

# unchanged NAME OPTION COMMAND...: counted, and it gives the same output and status as alone.
unchanged() {
	local alone
	alone=$("${@:3}" 2>/dev/null; echo "status $?")
	counted "${@:2}"
	is "$1: the output and status are as without run" "$output" "$alone"
}

# calls PATTERN: "PARENT>NAME CALLS" for each row whose name matches, in sorted lines.
calls() {
	jq -r --arg pattern "^($1)\$" '[.regions[] | select(.name | test($pattern)) |
		"\(.parent // "")>\(.name) \(.calls)"] | sort[]' <<<"$json"
}

# ended_in_time NAME ROWS: each of so many functions in the file "times" has its nap, and no more
# than the time that the program measured around it.
ended_in_time() {
	is "$1" "$(jq -c --slurpfile times times '($times | add) as $most | [.regions[] |
		select($most[.name]) | if .seconds >= 0.02 and .seconds <= $most[.name] then true
		else [.name, .seconds, $most[.name]] end] | [length, unique]' <<<"$json")" "[$2,[true]]"
}
