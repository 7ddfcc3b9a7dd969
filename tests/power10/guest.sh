# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# For tests on the emulated Power10: sets up $sysroot and $root, the guest's file system, runs a job
# made of job.sh's steps, and has the checks that every PAPI must pass there.

# shellcheck source=tests/power10/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

host=powerpc64le-linux-gnu
for program in qemu-system-ppc64 $host-gcc cpio apt-get; do
	command -v "$program" >/dev/null ||
		cannot_run "no $program; scripts/packages/power10.txt lists the Debian packages"
done
sysroot=''
need sysroot "Debian's ppc64el packages" "$here/sysroot"

root=$scratch/root
mkdir -p "$root"/{bin,lib}
"$presets/block" >"$scratch/block.csv"

# Our block with three rows spoilt: two events for counter 4; two that differ in the L2 selector
# (bits 40-44, so a raw code's high bits must reach the driver); and a name that does not exist.
sed -e '/PAPI_CSR_TOT/s/NOT_DERIVED.*/DERIVED_ADD,PM_LD_CMPL,PM_BR_CMPL/' \
	-e '/PAPI_CSR_SUC/s/NOT_DERIVED.*/DERIVED_ADD,PM_L2_ST,perf_raw::rf0000026880/' \
	-e '/PAPI_CSR_FAL/s/NOT_DERIVED.*/NOT_DERIVED,PM_NO_SUCH_EVENT/' \
	"$scratch/block.csv" >"$root/impossible.csv"

# build_probe INCLUDEDIR LIBDIR: builds the guest's probe against that PAPI.
build_probe() {
	run $host-gcc -O2 -Wall -Wextra -Wconversion -Werror -isystem "$1" "$here/probe.c" \
		"$2/libpapi.so" -Wl,-rpath-link,"$2" -o "$root/bin/probe"
	[ "$status" -eq 0 ] || { diag "$output" && bail_out "cannot build the probe"; }
}

# run_job [QEMU-ARGUMENT]...: boots the guest and runs job.sh there, followed by standard input.
run_job() {
	cat "$here/job.sh" - >"$root/job"
	run "$here/boot" "$sysroot" "$root" "$@"
	[ "$status" -eq 0 ] || diag "$output"
	[ "$status" -ne 77 ] || cannot_run "the Power10 guest did not start"
	[ "$status" -eq 0 ] || bail_out "the job in the Power10 guest did not finish"
	echo "$output" >"$scratch/results"
}

# result STEP: what that step printed.
result() {
	sed -n "s/^$1: //p" "$scratch/results"
}

# not_started STEP: the block's presets that STEP, a `probe presets`, did not start.
not_started() {
	preset_names "$scratch/block.csv" | comm -23 - <(result "$1" | sed -n 's/ ok$//p' | sort) | xargs
}

# counts NAME STEP: the set started, and its first event, PAPI_TOT_INS, saw the whole loop. A set
# that the kernel accepted but never scheduled would read 0.
counts() {
	local verdict instructions
	read -r verdict instructions _ < <(result "$2")
	if [ "$verdict" = ok ] && [ "$instructions" -ge 2000000 ]; then
		pass "$1"
	else
		fail "$1" "$(result "$2")"
	fi
}

# check_variant VARIANT: the checks on job.sh's try_variant.
check_variant() {
	diag "$1: $(result "$1-presets" | wc -l) presets load, $(result "$1-presets" | grep -c ' ok$') start," \
		"$1: $(result "$1-pairs" | sed 's/ / of /') pairs fit"
	counts "$1: TOT_INS + TOT_CYC count" "$1-basic"
	counts "$1: TOT_INS + BR_INS + BR_MSP count" "$1-branches"
	contains "$1: a plain set refuses FP_OPS" "$(result "$1-presets")" "PAPI_FP_OPS refused at add"
	check "$1: FP_OPS starts when multiplexed, and TOT_INS beside it gets its time slices" \
		grep -E '^ok [0-9]+ [1-9]' <(result "$1-flops")
	is "$1: papi_avail -d runs to its end" "$(result "$1-avail" | grep -E '^(Of|exit)' | cut -c1-3)" "Of "
}

# The checks on job.sh's try_usual_block.
check_usual_block() {
	local length
	check_variant usual
	is "every preset but FP_OPS loads, adds and starts" "$(not_started usual-presets)" PAPI_FP_OPS
	check "at least 65 do" test "$(result usual-presets | grep -c ' ok$')" -ge 65
	is "an impossible preset would fail that check" "$(not_started impossible)" \
		"PAPI_CSR_FAL PAPI_CSR_SUC PAPI_CSR_TOT PAPI_FP_OPS"

	is "at least 84% of their pairs fit in one set, though not all" \
		"$(result usual-pairs | awk '{ print ($1 >= 0.84 * $2 && $1 < $2) ? "yes" : $0 }')" yes
	counts "TOT_CYC + TOT_INS + L1_DCM + L2_DCM count together" caches
	counts "PAPI_overflow accepts BR_MSP, beside BR_INS" sample
	contains "it would refuse a sum" "$(result sample-sum)" "refused at overflow"
	is "PAPI_flops_rate fails for each of its presets, as we say, and PAPI_flips_rate works" \
		"$(result rates | xargs)" "flops refused flops refused flops refused flips ok"
	is "under LIBPFM_FORCE_PMU just the rows of libpfm4's names load, and no half of another" \
		"$(result forced | cut -d' ' -f1 | sort | xargs)" \
		"$(preset_names <(grep -Ev ',perf(_raw)?::' "$scratch/block.csv") | xargs)"
	counts "TOT_CYC + TOT_INS + FP_INS + LD_INS + SR_INS count together" mix
	counts "the load misses of all three levels count together" levels

	# QEMU also counts the kernel's instructions, so take the run with the fewest interrupts.
	for length in 2000000 6000000; do
		within "TOT_INS matches a loop of $length instructions" \
			"$(result loop-$length | cut -d' ' -f2 | sort -n | head -n 1)" $length 1
	done

	is "papi_avail -d shows the whole note of each preset that has one" \
		"$(result usual-avail | awk '/^PAPI_/ { name = $1; line = NR }
			line && NR == line + 2 && $0 != " ||" { print name $0 }' | sort)" \
		"$(sed -n 's/^PRESET,\([^,]*\),.*,NOTE,"\(.*\)"$/\1 |\2|/p' "$scratch/block.csv" | sort)"
	is "it calls approximate just those that the README does" \
		"$(result usual-avail | awk '/^PAPI_/ { name = $1 } /^ [|]Approximate: / { print name }' | sort)" \
		"$(documented Preset 3 | awk 'NF > 1 { print $1 }')"
}
