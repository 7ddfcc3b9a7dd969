# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2034 # the variables are for the parts
# For tests/*/*.guest, the parts of guests.test. Source it after tap.sh.
#
# A part names its guests in a line such as "# guests: 6.1-rome 6.12-genoa", and has the line
# "# with the core PMU" if it needs that. It defines in_guest(), and prepare() if it builds
# anything; and ends with: run_part "$@"
#
# prepare() runs once on the host, and builds into $programs, which the guest sees at the same path.
# in_guest() runs as root in each guest, with $kernel and $processor set. It starts with no uncore
# driver, which load-model loads, and with the kernel's own perf_event_paranoid.

prepare() {
	:
}

# need_programs PROGRAM...: for prepare(). Without one, the part fails with CI=true, or is skipped.
need_programs() {
	local program
	for program; do
		command -v "$program" >/dev/null && continue
		[ "${CI:-}" = true ] || skip_all "there is no $program (scripts/packages)"
		bail_out "there is no $program (scripts/packages)"
	done
}

# run_part PROGRAMS [KERNEL PROCESSOR]
run_part() {
	[ $# -gt 0 ] || bail_out "run it through guests.test, with PARTS=${0##*/}"
	export programs=$1
	kernel=${2:-} processor=${3:-}
	if [ "$kernel" ]; then in_guest; else prepare; fi
	done_testing
}
