# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# The low-level and Fortran examples print what the memory controllers were given.

# example_prints NAME PROGRAM PATTERN INJECTION
example_prints() {
	[ -x "$programs/$2" ] || return 0
	run env LD_PRELOAD="$programs/traffic.so" MODEL_SCRIPT="PAPI_stop inject $4" "$programs/$2"
	# shellcheck disable=SC2053 # a pattern
	if [[ $status == 0 && $output == $3 ]]; then
		pass "$1"
	else
		fail "$1" "exit status $status" "$output"
	fi
}

example_prints "low_level.c prints the bytes and the measured share" low_level \
	"6400000064 bytes, [0-6].?? GB/s, measured 100% of the time" "umc0 0 a 100000000 umc11 4 a 1"
example_prints "fortran.f90 prints reads and writes" fortran \
	"192000000000 bytes read, 64064 bytes written" \
	"umc3 0 10a 3000000000 umc0 0 20a 1000 umc7 4 20a 1"
