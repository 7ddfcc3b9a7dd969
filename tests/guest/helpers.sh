# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2034,SC2154 # components.guest and checks/ share the variables
# What the checks share, in the guest. A process costs much there, so these start few.

model=/sys/module/amd_uncore_model/parameters
reference=$top_srcdir/tests/data/perf-events.tsv

# The kernel counts the time that it takes to change groups as running time. The emulator takes so
# long over it that estimates, perf's too, lose 0.9% at the default of a change every 4 ms.
start_model() {
	load-model || bail_out "the model does not load"
	echo 40 >/sys/bus/event_source/devices/amd_df/perf_event_mux_interval_ms
}

# as_nobody COMMAND...
as_nobody() {
	setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# prints NAME EXPECTED STEP...: the probe prints EXPECTED, with "|" between lines, and no warning.
prints() {
	run probe "${@:3}"
	is "$1" "${output//$'\n'/|}" "$2"
}

# paused_probe STEP...: runs the probe up to its "pause" step. It sets $paused for the next two.
paused_probe() {
	local from line
	exec {from}< <(exec probe "$@" 2>&1)
	paused="$! $from"
	read -r -u $from line
	[ "$line" = paused ] || fail "the probe reaches its pause" "$line"
}

# end_probe SIGNAL PROCESS DESCRIPTOR: sets $output to the rest of what it printed.
end_probe() {
	local from=$3
	kill -s "$1" "$2"
	output=$(cat <&"$from")
	wait "$2"
	exec {from}<&-
}

# shellcheck disable=SC2086 # two words
resume_probe() { end_probe USR1 $1; }
# shellcheck disable=SC2086
kill_probe() { end_probe KILL $1 2>/dev/null; }

# disabled_reasons [PREFIX]...: sets $l3_reason and $df_reason from papi_component_avail.
disabled_reasons() {
	local line name=
	l3_reason='not listed' df_reason='not listed'
	while read -r line; do
		if [[ $line =~ ^Name:\ +amd_(l3|df)\  ]]; then
			name=${BASH_REMATCH[1]}_reason
			printf -v "$name" active
		elif [[ $line == Name:* ]]; then
			name=
		elif [[ $name && $line == *Disabled:* ]]; then
			printf -v "$name" %s "${line#*Disabled: }"
		fi
	done < <("$@" papi_component_avail | sed '/^Active components/q')
}

# fabric_total [FILE]: sets $total to all the fabric's events so far, or when FILE was saved.
fabric_total() {
	total=$(awk '$1 == "df" { sum += $4 } END { printf "%.0f", sum }' \
		"${1:-/proc/amd_uncore_totals}")
}

# dram_flows PER_SECOND: sets $flows, for the model's flow file, to traffic on every DRAM channel of
# the fabric. Each has its own rate, from PER_SECOND to half as much again.
dram_flows() {
	local names cpu config cpus=(0 4) share=0
	case $generation in
	zen1) names='dram_channel_data_controller_[01]' cpus=(0 8) ;;
	zen2 | zen3) names='dram_channel_data_controller_[0-7]' ;;
	zen4) names='local_processor_(read|write)_data_beats_cs[0-9]+' ;;
	zen5) names='local_or_remote_socket_(read|write)_data_beats_dram_[0-9]+' ;;
	esac
	flows=
	while read -r config; do
		# perf has no name for local and remote requests together.
		[ "$generation" != zen4 ] || printf -v config %x $((0x$config | 0x8000000))
		for cpu in "${cpus[@]}"; do
			flows+=" df $cpu $config $(($1 + $1 * (share++ * 37 % 101) / 200))"
		done
	done < <(awk -v generation="$generation" -v names="^$names\$" \
		'$1 == generation && $3 ~ names { sub(/^0x0*/, "", $4); print $4 }' "$reference")
}
