# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# What the tests of the build share. They run under `make check`, which names the directories.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/tap.sh"
: "${top_builddir:?run this test through make check}"

# unpack_papi DIR: a fresh copy of the PAPI source that this build was configured with.
unpack_papi() {
	mkdir -p "$1"
	if [ -d "$PAPI_SOURCE" ]; then
		cp -RL "$PAPI_SOURCE/." "$1"
	else
		tar -C "$1" -xf "$PAPI_SOURCE" --strip-components=1 --no-same-owner
	fi
	chmod -R u+w "$1"
}

# snapshot DIR: a listing that any write under DIR would change.
snapshot() {
	find "$1" -printf '%P %s %T@ %m\n' | sort
}

# our_components COMMAND...: those of ours that COMMAND's output names, on one line.
our_components() {
	"$@" 2>&1 | grep -oE '^(Name: +)?amd_(l3|df)\b' | grep -o 'amd_.*' | sort -u | paste -sd ' '
}
