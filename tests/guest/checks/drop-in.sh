# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# The distribution's own program counts our events, given only LD_LIBRARY_PATH.

name="the distribution's papi_command_line counts two flows in their ratio of 3:1"
soname=libpapi.so.$(cut -d. -f1,2 <<<"$PAPI_VERSION")
if [ ! -x /usr/bin/papi_command_line ]; then
	skip "$name" "papi-tools is not installed"
elif ! grep -qF "$soname" /usr/bin/papi_command_line; then
	skip "$name" "it is not linked with $soname"
else
	# The program cannot be told when to start, so it sees an unknown part of the flows.
	echo l3 0 104 1000000 l3 0 ff04 1000000 l3 6 104 1000000 l3 6 ff04 5000000 >"$model/flow"
	run /usr/bin/papi_command_line amd_l3:::L3_ACCESSES amd_l3:::L3_MISSES
	echo l3 0 104 0 l3 0 ff04 0 l3 6 104 0 l3 6 ff04 0 >"$model/flow"
	within "$name" "$(awk '$2 == ":" { count[n++] = $3 } END { print count[0] / count[1] }' \
		<<<"$output")" 3 2
fi
