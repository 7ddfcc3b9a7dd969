# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2034 # the tests use these variables
# For the tool's tests in a guest. It sources common.sh.

# shellcheck source=tests/tool/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=tests/guest/part.sh
. "$top_srcdir/tests/guest/part.sh"

unset PAPI_AMD_UNCORE_SERVICE # a guest has a /run of its own
model=/sys/module/amd_uncore_model/parameters
socket=/run/papi-amd-uncore/socket

as_user() {
	setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

set_paranoid() {
	echo "$1" >/proc/sys/kernel/perf_event_paranoid
}

# start_service [OPTION]...: returns once it listens, which its first line says.
start_service() {
	local line
	exec {service_log}< <(exec "$top_builddir/papi_amd_uncored" "$@" 2>&1)
	service=$!
	read -r -u $service_log line
	[ -S $socket ] || bail_out "the service did not start: $line"
}

stop_service() {
	kill "$service"
	wait "$service"
	exec {service_log}<&-
}
