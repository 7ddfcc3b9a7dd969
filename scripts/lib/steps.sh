# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # common.sh sets top and cache
# Long steps with progress on the screen and their output in a file. Source it after common.sh.

# Everything is built and logged under $work: BUILD_DIR, else build/ in the project, else (where the
# project's path has a character that PAPI's makefiles cannot take) the cache.
work=$(realpath -m "${BUILD_DIR:-$top/build}")
if [[ -z ${BUILD_DIR:-} && $work == *[^[:alnum:]/._+-]* ]]; then
	work=$cache/build-$(cksum <<<"$top" | cut -d' ' -f1)
fi
logs=$work/logs

# show_progress TITLE LOG: until it is killed, the time taken and LOG's last line.
show_progress() {
	local start=$SECONDS width
	width=$(tput cols 2>/dev/null) || width=80
	while sleep 1 >/dev/null 2>&1 && kill -0 $$ 2>/dev/null; do
		if [ -t 1 ]; then
			printf '\r\033[K%.*s' $((width - 1)) \
				"$1 ... $((SECONDS - start)) s  $(tail -n 1 "$2" | tr -cd '[:print:]')"
		elif (((SECONDS - start) % 30 == 0)); then
			printf .
		fi
	done
}

# try_step TITLE NAME COMMAND...: runs COMMAND with its output in $logs/NAME.log; returns its status.
# COMMAND runs in a subshell, without `set -e`.
try_step() {
	local log=$logs/$2.log start=$SECONDS status=0 outcome="done" progress
	mkdir -p "$logs"
	: >"$log"
	printf '%s ...' "$1"
	show_progress "$1" "$log" &
	progress=$!
	("${@:3}") </dev/null >>"$log" 2>&1 || status=$? outcome=FAILED
	kill $progress
	wait $progress 2>/dev/null || true
	[ ! -t 1 ] || printf '\r\033[K%s ...' "$1"
	echo " $outcome ($((SECONDS - start)) s)"
	return $status
}

# step TITLE NAME COMMAND...: the same, but a failure shows the end of the log and exits.
step() {
	try_step "$@" && return
	tail -n 50 "$logs/$2.log" >&2
	die "the whole log is $logs/$2.log"
}
