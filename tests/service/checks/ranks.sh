# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # run-checks and common.sh set the variables
# Twelve ranks of an ordinary user count exactly, whatever another user does or becomes of the service.

# These settings only spare the emulator Open MPI's search for networks and devices.
mpirun=(env HOME=/tmp HWLOC_PLUGINS_PATH=/nonexistent "HWLOC_COMPONENTS=-x86,-linuxio"
	PMIX_MCA_gds=hash mpirun --oversubscribe --bind-to none --mca plm isolated)

twelve_times() {
	local all
	printf -v all "$1|%.0s" {1..12}
	echo "${all%|}"
}

for level in "2 CAP_PERFMON 4000000000" "3 CAP_SYS_ADMIN 200000"; do
	read -r level capability bit <<<"$level"
	echo "$level" >"$paranoid"
	refuses "paranoid $level: with no service, an ordinary user cannot count" L3_MISSES \
		as "$alice" probe "$misses" start
	start_service papi_amd_uncored --everyone
	printf -v bit %016x "0x$bit"
	is "paranoid $level: the service keeps $capability alone" \
		"$(status_of "$service" CapPrm CapEff) ${banner##* }" "CapPrm: $bit CapEff: $bit $capability"

	launch ranks "$alice" "${mpirun[@]}" -n 12 probe "$misses" pause start pause read pause stop
	until_paused ranks 12
	resume ranks
	until_paused ranks 12
	check "paranoid $level: twelve ranks take one counter of each L3" counters_are 4
	launch other "$bob" spoil amd_l3:::L3_MISSES
	until_paused other
	inject_misses 1000
	resume other
	until_paused other
	is "paranoid $level: another user resets and disables all that they were given" "$output" \
		"4 counters, from 4000 to 0"
	inject_misses 200
	resume ranks
	until_paused ranks 12
	is "paranoid $level: each rank reads exactly the injected misses" "$output" "$(twelve_times 4800)"

	stop_service KILL
	inject_misses 34
	finish ranks
	is "paranoid $level: and goes on doing so when the service is killed" "$status $output" \
		"0 $(twelve_times 4936)"
	finish other
done

start_service setpriv --reuid=900 --regid=900 --clear-groups --inh-caps=+perfmon \
	--ambient-caps=+perfmon papi_amd_uncored --everyone --socket @weak
refuses "paranoid 3: a service with CAP_PERFMON tells the user what it needs" CAP_SYS_ADMIN \
	as "$alice" env PAPI_AMD_UNCORE_SERVICE=@weak probe "$misses" start
stop_service
contains "and its administrator" "$output" CAP_SYS_ADMIN
