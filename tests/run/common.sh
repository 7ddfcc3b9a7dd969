# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# For the tests of run on the fake kernel. They work in $scratch, with no launcher and no service.

# shellcheck source=tests/tool/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tool/common.sh"

unset "${!OMPI_@}" "${!PMI@}" "${!SLURM_@}" "${!PALS_@}" "${!FLUX_@}" "${!PAPI_AMD_UNCORE_@}" PAPI_EVENTS
export PAPI_AMD_UNCORE_SERVICE=$scratch/no-service
cd "$scratch" || exit

# run looks for the recorder beside itself.
mkdir .tool && cp "$tool" .tool && ln -s "$top_builddir"/libpapi_amd_uncore*.so .tool
tool=$scratch/.tool/${tool##*/}

# record TYPE FILTER FILE...: what jq makes of the records of that type.
record() {
	jq -c --arg type "$1" "select(.type == \$type) | $2" "${@:3}" 2>&1 | paste -sd ' '
}

# eventually COMMAND...: it succeeds within a minute.
eventually() {
	for _ in {1..1200}; do
		"$@" && return
		sleep 0.05
	done
	return 1
}
