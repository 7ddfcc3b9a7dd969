# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2034 # the tests use these variables
# For report's tests: jobs in the formats that PAPI_hl and docs/formats.md give.

# shellcheck source=tests/tool/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tool/common.sh"
cd "$scratch" || exit

READ=amd_df:::DRAM_READ_BYTES WRITE=amd_df:::DRAM_WRITE_BYTES DRAM=amd_df:::DRAM_BYTES
ACCESSES=amd_l3:::L3_ACCESSES MISSES=amd_l3:::L3_MISSES

# A node that moves 100 GB/s and does 1000 Gflop/s.
echo '{"format": "papi_amd_uncore peak", "version": 1, "bytes_per_s": 1e11, "flops_per_s": 1e12}' >peak

# hl DIR EVENT...: a new papi_hl_output, from calls on standard input as hl.awk takes them.
hl() {
	rm -rf "$1" && mkdir "$1"
	awk -v events="${*:2}" -v path="$1/rank_%06d.json" -f "$top_srcdir/tests/report/hl.awk"
}

# event NAME QUANTITY SCOPE [WEIGHT [MEMBERS]]: an event, as run describes it.
event() {
	echo "{\"name\": \"$1\", \"quantity\": \"$2\", \"scope\": \"$3\", \"weight\": ${4:-1}${5:+, $5}}"
}

# launch DIR EVENTS HOST...: a new run directory with a rank on each HOST. Each takes 10 s, and
# only its first thread works. EVENTS is a list of events, with commas.
launch() {
	local rank=0 host
	rm -rf "$1" && mkdir -p "$1/nodes"
	echo "{\"format\": \"papi_amd_uncore run\", \"version\": 1, \"ranks\": $(($# - 2)),
		\"command\": [\"./app\", \"input\"]}" >"$1/run.json"
	for host in "${@:3}"; do
		mkdir -p "$1/ranks/$rank/papi_hl_output"
		cat >"$1/ranks/$rank/rank.jsonl" <<-END
			{"type": "start", "rank": $rank, "unix_ns": 1000000000, "host": "$host", "boot_id": "$host", "events": [$2]}
			{"type": "end", "unix_ns": 11000000000, "status": 0, "cpu_ns": 10000000000, "main_cpu_ns": 10000000000, "process": []}
		END
		rank=$((rank + 1))
	done
}

# regions DIR EVENT...: gives a run directory's ranks their calls, as for hl.
regions() {
	awk -v events="${*:2}" -v path="$1/ranks/%d/papi_hl_output/rank_%06d.json" \
		-f "$top_srcdir/tests/report/hl.awk"
}

# timeline DIR HOST EVENTS [K]: a node's timeline, from lines of MILLISECONDS and each event's count.
timeline() {
	awk -v host="$2" -v events="$3" -v k="${4:-0}" '
		function record(type, ns, count,    i) {
			printf "{\"type\": \"%s\", \"elapsed_ns\": %.0f, \"values\": [", type, now
			for (i = 2; i <= fields; i++)
				printf "%s{\"value\": %.0f, \"enabled_ns\": %.0f, \"running_ns\": %.0f, \"doubts\": []}",
					(i > 2 ? ", " : ""), count[i], ns, ns
			print "]}"
		}
		BEGIN {
			printf "{\"type\": \"start\", \"host\": \"%s\", \"boot_id\": \"%s\", ", host, host
			printf "\"unix_ns\": %.0f, \"events\": [%s]}\n", (1 + 100 * k) * 1e9, events
		}
		{
			now += $1 * 1e6
			fields = split($0, sample)
			for (i = 2; i <= NF; i++) total[i] += $i
			record("sample", $1 * 1e6, sample)
		}
		END { record("end", now, total) }' >"$1/nodes/$2.${4:-0}.jsonl"
}

# report ARGUMENT...: sets $status, $output and $errors.
report() {
	play "" report "$@"
}

# has NAME ROW FIELD=VALUE...: the last report, which is JSON, has these in that region or node, or
# in the total. The field "codes" is the row's note codes, with commas.
has() {
	local got
	# shellcheck disable=SC2016 # jq's variables
	got=$(jq -r --arg row "$2" '
		first(.regions[], .nodes[], .total | select(.name == $row)) |
		.codes = (.note_codes | join(",")) | . as $found |
		[$ARGS.positional[] | split("=") | . as [$field, $value] |
			if $found[$field] == ($value | tonumber? // $value) then join("=")
			else "\($field)=\($found[$field])" end] | join(" ")' --args "${@:3}" <<<"$output" 2>&1)
	is "$1" "$status $got" "0 ${*:3}"
}

# notes NAME TEXT...: the last report, which is JSON, has each TEXT in its notes on the job.
notes() {
	local output=$output errors=
	output=$(jq -r '.notes[]' <<<"$output")
	ends "$1" 0 "${@:2}"
}

# recorded DIR LAUNCH HOST...: a run directory of version 2, with a rank of 4 s on each HOST. Each
# node moves 1, 5, 2 and 2 GB in its four seconds, evenly over two sockets of two channels.
recorded() {
	local rank=0 host bytes elapsed channels sockets
	local events='"events": [{"name": "amd_df:::DRAM_BYTES", "quantity": "dram_bytes", "scope": "node", "weight": 1}]'
	rm -rf "$1" && mkdir -p "$1/nodes"
	echo "{\"format\": \"papi_amd_uncore run\", \"version\": 2, \"launch\": \"$2\", \"ranks\": $(($# - 2)),
		\"command\": [\"./app\", \"$2\"], \"unix_ns\": 1700000000000000000}" >"$1/run.json"
	channels="\"channels\": [{\"channel\": 0, \"bytes\": $(value 25e8 4)}, {\"channel\": 1, \"bytes\": $(value 25e8 4)}]"
	sockets="{\"socket\": 0, \"values\": [$(value 5e9 4)], $channels}, {\"socket\": 1, \"values\": [$(value 5e9 4)], $channels}"
	for host in "${@:3}"; do
		local start="\"type\": \"start\", \"launch\": \"$2\", \"host\": \"$host\", \"boot_id\": \"$host\", \"unix_ns\": 1700000000000000000, \"monotonic_ns\": 5000000000, $events"
		mkdir -p "$1/ranks/$rank"
		cat >"$1/ranks/$rank/rank.jsonl" <<-END
			{$start, "rank": $rank, "ranks": $(($# - 2)), "cpus": "$rank", "threads": 2}
			{"type": "end", "elapsed_ns": 4000000000, "stopped_ns": 0, "status": 0}
		END
		{
			echo "{$start, \"processor\": \"AMD EPYC 9654\", \"cpus\": 8, \"sockets\": 2, \"numa\": [{\"node\": 0}, {\"node\": 1}]}"
			elapsed=0
			for bytes in 1e9 5e9 2e9 2e9; do
				echo "{\"type\": \"sample\", \"elapsed_ns\": $((++elapsed))000000000, \"interval_ns\": 1000000000, \"values\": [$(value $bytes 1)]}"
			done
			echo "{\"type\": \"end\", \"elapsed_ns\": 4000000000, \"stopped_ns\": 0, \"values\": [$(value 10e9 4)], \"sockets\": [$sockets]}"
		} >"$1/nodes/$host.0.jsonl"
		cat >"$1/nodes/$host.0.regions" <<-END
			{$start, "regions": 0, "ranks": $(printf '%s\n' "${@:3}" | grep -cx "$host")}
			{"type": "total", "ns": 4000000000, "self_ns": 4000000000, "values": [{"value": 10e9, "self": 10e9, "exact": 10e9}]}
		END
		rank=$((rank + 1))
	done
}

# with_regions DIR HOST RANK...: regions for that node of what recorded made. In "solve", each RANK takes
# 2 s and the node moves 7 GB; the job's part of the node's 10 GB is 9.
with_regions() {
	local rank ranks=
	for rank in "${@:3}"; do ranks+="${ranks:+, }$rank, 1, 2000000000"; done
	cat >"$1/nodes/$2.0.regions" <<-END
		$(head -n 1 "$1/nodes/$2.0.jsonl" | sed "s/}\$/, \"regions\": 1, \"ranks\": $(($# - 2))}/")
		{"type": "total", "ns": 4000000000, "self_ns": 2000000000, "values": [{"value": 9e9, "high": 10e9, "self": 2e9, "exact": 9e9}]}
		{"type": "region", "id": 1, "parent": 0, "name": "solve", "ns": 2000000000, "self_ns": 2000000000, "ranks": [$ranks], "values": [{"value": 7e9, "low": 6e9, "high": 8e9, "self": 7e9, "exact": 6e9}]}
	END
}

# value COUNT SECONDS: a value that was measured all the time.
value() {
	printf '{"value": %.0f, "enabled_ns": %s000000000, "running_ns": %s000000000}' "$1" "$2" "$2"
}

# edit FILE FILTER: changes each record in FILE with jq.
edit() {
	jq -c "$2" "$1" >edited && mv edited "$1"
}

# columns NAME...: these columns of the last report, which is CSV. A quoted cell is empty.
columns() {
	awk -F, -v names="$*" 'NR == 1 { count = split(names, name, " "); for (i = 1; i <= NF; i++) at[$i] = i; next }
		{ gsub(/"[^"]*"/, ""); for (i = 1; i <= count; i++) printf "%s%s", at[name[i]] ? $at[name[i]] : "?", i < count ? "," : "\n" }' \
		<<<"$output" | paste -sd' '
}
