# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the quoted scripts are for jq
# For the recorder's tests, on the host and in the guest. Source it after tap.sh.

tool=${PAPI_PREFIX:?run this through make check}/bin/papi_amd_uncore
sources=$top_srcdir/tests/recorder
papi=(-I"$PAPI_PREFIX/include" -L"$PAPI_PREFIX/lib" "-Wl,-rpath,$PAPI_PREFIX/lib")

# build_script PROGRAM [ARGUMENT]...
build_script() {
	$CC -O1 -D_GNU_SOURCE -pthread -fopenmp -o "$1" "$sources/script.c" "${papi[@]}" "${@:2}" ||
		bail_out "script.c does not build as $1"
}

# on_stand_in: a memory controller that reads 64 bytes a nanosecond, and writes as many.
on_stand_in() {
	command -v jq >/dev/null || skip_all "jq is missing (scripts/packages/tool.txt)"
	unset "${!OMPI_@}" "${!PMI@}" "${!SLURM_@}" "${!PAPI_AMD_UNCORE_@}" "${!KOKKOS_@}" "${!OMP_@}"
	export PAPI_AMD_UNCORE_SERVICE=none PAPI_AMD_UNCORE_ROOT=$top_srcdir/tests/run/stand-in.txt
	cd "$scratch" || exit
	record true
	[ "$(figures '.total.dram_bytes > 0')" = true ] ||
		skip_all "the stand-in needs root, or perf_event_paranoid 0"
}

# record [OPTION]... COMMAND...: as run does in tap.sh; and sets $json to the report.
record() {
	rm -rf out
	run "$tool" run -g "${groups:-mem}" -o out "$@"
	report out
}

report() {
	json=$("$tool" report "$@" --json)
}

# figures FILTER: what jq makes of the report. A row is known by its path, as in row("a/b").
figures() {
	jq -c 'def paths: reduce .regions[] as $row ({ open: [], rows: [] };
			.open = .open[:$row.depth] + [$row.name] | .rows += [$row + { path: .open | join("/") }]) | .rows;
		def row($path): first(paths[] | select(.path == $path)) // {};
		def tree: paths | map("\(.path):\(.calls)") | join(" ");
		def near($x; $share): . != null and (. - $x | fabs) <= $x * $share;
		def holds($bytes): .dram_bytes_low != null and .dram_bytes_low <= $bytes and $bytes <= .dram_bytes_high;
		def event($name): first(.events[]? | select(.event == $name).value) // null;
		def flagged($flag): .note_codes | index($flag) != null;
		'"$1" <<<"$json" 2>&1
}

# shows NAME FILTER: FILTER is true of the report.
shows() {
	if [ "$(figures "$2")" = true ]; then
		pass "$1"
	else
		fail "$1" "$2" "$output" "$("$tool" report out 2>&1 | head -n 40)"
	fi
}

# has_tree NAME TREE [OUTPUT]: the run ended well and printed OUTPUT, and has these rows and calls.
has_tree() {
	is "$1" "$status $(figures tree) $output" "0 \"$2\" ${3:-}"
}

# wait_for FILE
wait_for() {
	for _ in {1..3000}; do
		[ -e "$1" ] && return
		sleep 0.02
	done
	bail_out "$1 did not appear"
}

# as_rank RANK RANKS COMMAND...
as_rank() {
	SLURM_JOB_ID=$$ SLURM_STEP_ID=0 SLURM_PROCID=$1 SLURM_STEP_NUM_TASKS=$2 "${@:3}"
}

# enter_guest: loads the model, and lets any user in. These changes stay in the guest.
enter_guest() {
	local directory
	load-model
	for directory in "${programs:?}" "$PAPI_PREFIX" "$scratch"; do
		while [ "$directory" ]; do
			chmod o+rx "$directory"
			directory=${directory%/*}
		done
	done
	chmod o+w "$model/inject" "$scratch"
	cd "$scratch" || exit
	export HOME=$scratch groups=mem,l3,own,flops
}

paranoid() {
	echo "$1" >/proc/sys/kernel/perf_event_paranoid
}

# serve: starts the service for every user, and sets $service.
serve() {
	mkdir -p /run/papi-amd-uncore
	"$PAPI_PREFIX/sbin/papi_amd_uncored" --everyone 2>/dev/null &
	service=$!
	until [ -S /run/papi-amd-uncore/socket ] || ! kill -0 $service; do sleep 0.1; done
}
