# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2034 # the variables are for the scripts that source this
# What every script needs: where things are, and how to stop with a message.

# The project's top directory.
top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# Downloads and other things worth keeping between runs.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/papi-amd-uncore

# note TEXT: a line on standard error, under the script's name.
note() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

# die TEXT: notes TEXT and exits with 1.
die() {
	note "$@"
	exit 1
}

# show_help USAGE: prints USAGE and exits with 0.
show_help() {
	printf '%s\n' "$1"
	exit 0
}

# usage_error TEXT USAGE: notes TEXT, prints USAGE's first line and exits with 2.
usage_error() {
	note "$1"
	printf '%s\n' "${2%%$'\n'*}" >&2
	exit 2
}

# lock FILE: waits for FILE's lock, which is then held until this shell or subshell ends.
lock() {
	mkdir -p "$(dirname "$1")"
	exec {lock_fd}>"$1"
	flock "$lock_fd"
}
